// usage: node render.js MODEL.glb SHOT_JSON FRAMES FOLDER|MOVIE.mp4
// Renders the shot's first FRAMES frames with three.js in headless Chromium, to PNG files or piped to FFmpeg.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [model, shot, frames, folder] = process.argv.slice(2);
const project = path.resolve(fileURLToPath(import.meta.url), "../../..");
const imports = { three: "/node_modules/three/build/three.module.js", "three/addons/": "/node_modules/three/examples/jsm/" };

/** @returns {string} */
function findChromium() {
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((entry) => path.join(entry, "chromium"));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("put chromium on PATH, or name it in CHROMIUM");
  return found;
}

const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking"],
});
try {
  const page = await browser.newPage();
  // Every request is answered from disk, so no server is needed.
  await page.route("http://localhost/**", (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/") {
      return route.fulfill({ contentType: "text/html", body: `<script type="importmap">${JSON.stringify({ imports })}</script>` });
    }
    const models = new Map([["/model.glb", model], ["/set.glb", JSON.parse(shot).set]]);
    return route.fulfill({ path: models.get(pathname) ?? path.join(project, pathname) });
  });
  await page.goto("http://localhost/");
  const draw = await page.evaluateHandle(async ([file, text]) => (await import(file)).prepare(JSON.parse(text)), ["/benches/three/page.js", shot]);
  const writes = [];
  const encoding = "-v error -y -f image2pipe -framerate 24 -i - -c:v libx264 -crf 18 -preset veryfast -pix_fmt yuv420p".split(" ");
  const ffmpeg = folder.endsWith(".mp4") ? spawn("ffmpeg", [...encoding, folder], { stdio: ["pipe", "inherit", "inherit"] }) : null;
  for (let frame = 1; frame <= Number(frames); frame++) {
    const url = await draw.evaluate((render, number) => render(number), frame);
    const png = Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
    if (ffmpeg) ffmpeg.stdin.write(png);
    else writes.push(writeFile(path.join(folder, `three.${frame}.png`), png));
  }
  ffmpeg?.stdin.end();
  if (ffmpeg && (await once(ffmpeg, "close"))[0] !== 0) throw new Error("FFmpeg failed");
  await Promise.all(writes);
} finally {
  await browser.close();
}
