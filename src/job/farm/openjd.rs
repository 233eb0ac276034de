//! Writes an Open Job Description template of the 2023-09 specification, with its task-chunking extension.
//!
//! Path mapping applies to parameters of the type `PATH`. A job's parameter cannot have an absolute path as its
//! default, so each folder is a parameter of the tasks, with a single value.

use super::folders::MappedFolders;
use super::tasks::{Argument, Document, FarmTasks};
use crate::base::diagnostic::{Result, ensure};
use serde_json::{Value, json};

/// A step may have 16 task parameters, and one is the frame.
const MAX_FOLDERS: usize = 15;

pub fn template(tasks: &FarmTasks) -> Result<String> {
    let mut paths = Vec::new();
    tasks.document.print(&mut |path| {
        paths.push(path.clone());
        Ok(String::new())
    })?;
    if let Document::Cut(_) = tasks.document {
        for argument in tasks.encode_arguments.iter().flatten() {
            if let Argument::Path(path) = argument {
                paths.push(path.clone());
            }
        }
    }
    let folders = MappedFolders::new(&paths, MAX_FOLDERS)?;
    let scene = escape_braces(&tasks.document.print(&mut |path| folders.in_scene(path))?);
    let writer = StepWriter { tasks, folders, scene };

    let frames = json!({
        "name": "Frame",
        "type": "CHUNK[INT]",
        "range": tasks.frames.stepped(':'),
        "chunks": { "defaultTaskCount": tasks.frames_per_task, "rangeConstraint": "NONCONTIGUOUS" },
    });
    let [render, encode] = tasks.document.commands();
    let command = [render, &["{{Task.File.Scene}}", "--frames={{Task.Param.Frame}}"]].concat();
    let mut steps = vec![writer.step("Render", &command, &tasks.render_arguments, vec![frames])?];
    for (arguments, number) in tasks.encode_arguments.iter().zip(1..) {
        let command = [encode, &["{{Task.File.Scene}}"]].concat();
        let mut encode = writer.step(&format!("Encode{number}"), &command, arguments, Vec::new())?;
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
            "default": plain(tasks.program[0].clone())?,
            "description": "The program that the workers start.",
        }],
        "steps": steps,
    });
    Ok(format!("{template:#}\n"))
}

/// What all steps have in common.
struct StepWriter<'a> {
    tasks: &'a FarmTasks,
    folders: MappedFolders,
    scene: String,
}

impl StepWriter<'_> {
    /// A step that runs sweatbox with `command` and then `arguments`, on the embedded scene.
    fn step(&self, name: &str, command: &[&str], arguments: &[Argument], mut parameters: Vec<Value>) -> Result<Value> {
        let mut words = self.tasks.program[1..].iter().cloned().map(plain).collect::<Result<Vec<_>>>()?;
        words.extend(command.iter().map(|&word| word.to_owned()));
        for argument in arguments {
            words.push(plain(match argument {
                Argument::Word(word) => word.clone(),
                Argument::Path(path) => self.folders.argument(path)?,
            })?);
        }
        for (variable, folder) in self.folders.variables() {
            words.push(format!("--folder={variable}={{{{Task.Param.{variable}}}}}"));
            parameters.push(json!({ "name": variable, "type": "PATH", "range": [plain(folder)?] }));
        }
        words.push("--progress=openjd".to_owned());
        let mut step = json!({
            "name": name,
            "parameterSpace": { "taskParameterDefinitions": parameters },
            "script": {
                "embeddedFiles": [{ "name": "Scene", "type": "TEXT", "filename": self.tasks.document.file_name(), "data": self.scene }],
                "actions": {
                    "onRun": {
                        "command": "{{Param.Sweatbox}}",
                        "args": words,
                        "cancelation": { "mode": "NOTIFY_THEN_TERMINATE" },
                    },
                },
            },
        });
        if let Some(threads) = self.tasks.threads {
            step["hostRequirements"] = json!({ "amounts": [{ "name": "amount.worker.vcpu", "min": threads }] });
        }
        Ok(step)
    }
}

/// Refuses text that OpenJD would read as a reference.
fn plain(word: String) -> Result<String> {
    ensure!(!word.contains("{{") && !word.contains("}}"), "OpenJD cannot pass `{word}`, because of its double braces");
    Ok(word)
}

/// OpenJD substitutes `{{...}}` wherever it appears, and has no way to escape it. So the braces inside the scene's
/// strings are written with Unicode escapes, which TOML and JSON share. Every string in `scene` must be in single-line double quotes.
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
