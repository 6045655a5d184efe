// Bundles the libraries that only the demo needs into dist/sandbox, so that the bot does not depend on them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const readPackage = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const shared = { bundle: true, format: 'esm', metafile: true, logLevel: 'warning' };

const page = await build({
  ...shared,
  entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((name) => `src/sandbox/page/${name}`),
  outdir: 'dist/sandbox/page',
  loader: { '.html': 'copy', '.svg': 'copy' },
  minify: true,
  target: 'es2022',
});

/** Each of the sandbox's files stays where tsc put it, since the bot's side of the demo imports them from there. */
const keepOwnFiles = {
  name: 'keep-own-files',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path, importer, kind }) =>
      kind === 'entry-point' || !importer.startsWith(resolve('src')) ? undefined : { path, external: true },
    );
  },
};

const servers = await build({
  ...shared,
  entryPoints: readdirSync('src/sandbox', { recursive: true })
    .filter((file) => file.endsWith('.ts') && !/^page[\\/]/.test(file))
    .map((file) => join('src/sandbox', file)),
  outdir: 'dist/sandbox',
  splitting: true,
  platform: 'node',
  target: 'node20',
  external: Object.keys(readPackage('.').dependencies),
  plugins: [keepOwnFiles],
  // ws is CommonJS, and requires Node's own modules.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
});

function noticeOf(folder) {
  const { name, version, license } = readPackage(folder);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (!texts.length) throw new Error(`${name} has no licence file to ship with the demo.`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

const libraries = [page, servers]
  .flatMap(({ metafile }) => Object.values(metafile.outputs))
  .flatMap(({ inputs }) => Object.keys(inputs))
  .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
const notices = [...new Set(libraries)].sort().map(noticeOf);
writeFileSync(
  'dist/sandbox/THIRD-PARTY-NOTICES.txt',
  ['The demo includes these libraries.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) + '\n',
);
