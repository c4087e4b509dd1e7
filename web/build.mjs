// Bundles the app into the gateway's package. With --check, it only says whether that is current.

import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";

const STATIC = "../services/memwarden_services/gateway/static";

const COMMON = {
  outdir: STATIC,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  legalComments: "none",
  banner: { js: "/* Built from web/. Licences of the bundled libraries: licenses.txt */" },
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
};

const app = () =>
  build({
    ...COMMON,
    entryPoints: [
      { in: "src/main.tsx", out: "app" },
      { in: "src/styles/index.css", out: "app" },
    ],
    assetNames: "[name]",
    chunkNames: "[name]",
    loader: { ".woff2": "file" },
    splitting: true,
  });

/** The web component is one file, its styles included, so that an application can copy it. */
async function component() {
  const styles = await build({ ...COMMON, entryPoints: ["src/styles/embed.css"] });
  const built = await build({
    ...COMMON,
    entryPoints: [{ in: "src/embed/element.tsx", out: "review" }],
    define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
  });
  if ("src/state/stored.ts" in built.metafile.inputs) {
    throw new Error(
      "The component imports the app's session, and would write to its host's storage.",
    );
  }
  return built;
}

async function bundle() {
  const builds = await Promise.all([app(), component()]);
  const outputFiles = builds.flatMap((each) => each.outputFiles);
  const inputs = builds.flatMap((each) => Object.keys(each.metafile.inputs));
  const files = new Map(outputFiles.map((file) => [basename(file.path), file.contents]));
  for (const name of await readdir("public")) files.set(name, await readFile(join("public", name)));
  return files.set("licenses.txt", Buffer.from(await licences(inputs)));
}

async function licences(inputs) {
  const folders = inputs.flatMap(
    (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].sort().map(async (folder) => {
    const { name, version } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
    const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
    if (!file) throw new Error(`${name} has no licence file.`);
    return `${name} ${version}\n\n${(await readFile(join(folder, file), "utf8")).trim()}\n`;
  });
  return (await Promise.all(notices)).join(`\n${"-".repeat(80)}\n\n`);
}

async function check(files) {
  const outdated = (await readdir(STATIC)).filter((name) => !files.has(name));
  for (const [name, contents] of files) {
    const saved = await readFile(join(STATIC, name)).catch(() => null);
    if (!saved?.equals(contents)) outdated.push(name);
  }
  if (outdated.length) {
    console.error(`The bundle is out of date (${outdated.join(", ")}). Run: make web`);
    process.exitCode = 1;
  }
}

async function save(files) {
  await rm(STATIC, { recursive: true, force: true });
  await mkdir(STATIC);
  for (const [name, contents] of files) await writeFile(join(STATIC, name), contents);
}

await (process.argv.includes("--check") ? check : save)(await bundle());
