// usage: node validate.js FILE.glb
// Prints the errors that Khronos's validator finds, and exits with 1 if there are any.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(process.argv[2])));
for (const issue of issues.messages.filter((message) => message.severity === 0).slice(0, 10)) {
  console.log(issue.code, issue.pointer, issue.message);
}
process.exitCode = issues.numErrors > 0 ? 1 : 0;
