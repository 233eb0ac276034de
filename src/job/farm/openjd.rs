//! Writes an Open Job Description template of the 2023-09 specification, with its task-chunking extension.

use super::tasks::FarmTasks;
use crate::base::diagnostic::{Result, ensure};
use serde_json::{Value, json};

pub fn template(tasks: &FarmTasks) -> Result<String> {
    let arguments = tasks.render_arguments.iter().chain(tasks.encode_arguments.iter().flatten());
    for word in arguments.map(String::as_str).chain([tasks.program]) {
        ensure!(
            !word.contains("{{") && !word.contains("}}"),
            "OpenJD cannot pass `{word}`, because of its double braces"
        );
    }

    let mut steps = vec![render_step(tasks)];
    for (arguments, number) in tasks.encode_arguments.iter().zip(1..) {
        let mut encode =
            step(tasks, &format!("Encode{number}"), &["encode", "--scene", "{{Task.File.Scene}}"], arguments);
        encode["dependencies"] = json!([{ "dependsOn": "Render" }]);
        steps.push(encode);
    }
    let template = json!({
        "specificationVersion": "jobtemplate-2023-09",
        "extensions": ["TASK_CHUNKING"],
        "name": format!("sweatbox {}", tasks.name),
        "parameterDefinitions": [{
            "name": "Sweatbox",
            "type": "STRING",
            "default": tasks.program,
            "description": "How the workers start sweatbox.",
        }],
        "steps": steps,
    });
    Ok(format!("{template:#}\n"))
}

fn render_step(tasks: &FarmTasks) -> Value {
    let command = ["render", "{{Task.File.Scene}}", "--frames={{Task.Param.Frame}}"];
    let mut render = step(tasks, "Render", &command, &tasks.render_arguments);
    render["parameterSpace"] = json!({
        "taskParameterDefinitions": [{
            "name": "Frame",
            "type": "CHUNK[INT]",
            "range": tasks.frames.stepped(':'),
            "chunks": { "defaultTaskCount": tasks.frames_per_task, "rangeConstraint": "NONCONTIGUOUS" },
        }],
    });
    render
}

/// A step that runs sweatbox with `command` and then `arguments`, on the embedded scene.
fn step(tasks: &FarmTasks, name: &str, command: &[&str], arguments: &[String]) -> Value {
    let mut words = command.to_vec();
    words.extend(arguments.iter().map(String::as_str));
    words.push("--progress=openjd");
    let mut step = json!({
        "name": name,
        "script": {
            "embeddedFiles": [{
                "name": "Scene",
                "type": "TEXT",
                "filename": "scene.toml",
                "data": escape_braces(&tasks.scene),
            }],
            "actions": {
                "onRun": {
                    "command": "{{Param.Sweatbox}}",
                    "args": words,
                    "cancelation": { "mode": "NOTIFY_THEN_TERMINATE" },
                },
            },
        },
    });
    if let Some(threads) = tasks.threads {
        step["hostRequirements"] = json!({ "amounts": [{ "name": "amount.worker.vcpu", "min": threads }] });
    }
    step
}

/// OpenJD substitutes `{{...}}` wherever it appears, and has no way to escape it. So the braces inside the scene's
/// strings are written with TOML's Unicode escapes. Every string in `scene` must be in single-line double quotes.
fn escape_braces(scene: &str) -> String {
    let mut text = String::new();
    let mut is_quoted = false;
    let mut is_escaped = false;
    for letter in scene.chars() {
        match letter {
            '{' if is_quoted => text += "\\u007B",
            '}' if is_quoted => text += "\\u007D",
            _ => text.push(letter),
        }
        if letter == '"' && !is_escaped {
            is_quoted = !is_quoted;
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    text
}
