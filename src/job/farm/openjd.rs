//! An Open Job Description template of the 2023-09 specification, with its task-chunking extension.

use super::Tasks;
use crate::base::diagnostic::{Result, ensure};
use serde_json::{Value, json};

/// OpenJD fills in `{{...}}` wherever it finds it, and has no escape. TOML's own escape hides it in a string.
fn without_double_braces(scene: &str) -> String {
    let mut text = String::new();
    let (mut is_quoted, mut is_escaped) = (false, false);
    for letter in scene.chars() {
        match letter {
            '{' if is_quoted => text += "\\u007B",
            '}' if is_quoted => text += "\\u007D",
            _ => text.push(letter),
        }
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
    }
    text
}

pub fn template(tasks: &Tasks) -> Result<String> {
    for word in tasks.render.iter().chain(tasks.encodes.iter().flatten()).chain([&tasks.farm.program]) {
        ensure!(
            !word.contains("{{") && !word.contains("}}"),
            "OpenJD cannot pass `{word}`, because of its double braces"
        );
    }
    let step = |name: String, start: &[&str], arguments: &[String]| {
        let arguments: Vec<&str> =
            start.iter().copied().chain(arguments.iter().map(String::as_str)).chain(["--progress=openjd"]).collect();
        let mut step = json!({
            "name": name,
            "script": {
                "embeddedFiles": [{ "name": "Scene", "type": "TEXT", "filename": "scene.toml", "data": without_double_braces(&tasks.scene) }],
                "actions": { "onRun": { "command": "{{Param.Sweatbox}}", "args": arguments, "cancelation": { "mode": "NOTIFY_THEN_TERMINATE" } } },
            },
        });
        if let Some(threads) = tasks.farm.threads {
            step["hostRequirements"] = json!({ "amounts": [{ "name": "amount.worker.vcpu", "min": threads }] });
        }
        step
    };
    let mut render =
        step("Render".into(), &["render", "{{Task.File.Scene}}", "--frames={{Task.Param.Frame}}"], &tasks.render);
    let chunks = json!({ "defaultTaskCount": tasks.farm.chunk, "rangeConstraint": "NONCONTIGUOUS" });
    render["parameterSpace"] = json!({ "taskParameterDefinitions": [{ "name": "Frame", "type": "CHUNK[INT]", "range": tasks.frames.stepped(':'), "chunks": chunks }] });
    let encodes = tasks.encodes.iter().zip(1..).map(|(arguments, number)| {
        let mut encode = step(format!("Encode{number}"), &["encode", "--scene", "{{Task.File.Scene}}"], arguments);
        encode["dependencies"] = json!([{ "dependsOn": "Render" }]);
        encode
    });
    let template = json!({
        "specificationVersion": "jobtemplate-2023-09",
        "extensions": ["TASK_CHUNKING"],
        "name": format!("sweatbox {}", tasks.name),
        "parameterDefinitions": [{ "name": "Sweatbox", "type": "STRING", "default": tasks.farm.program, "description": "How the workers start sweatbox." }],
        "steps": std::iter::once(render).chain(encodes).collect::<Value>(),
    });
    Ok(format!("{template:#}\n"))
}
