import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { expect, test } from 'vitest';

const flatten = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(flatten) : [])];

const pages = new Map(
  ['.', 'docs', 'bench']
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.md'))
    .map((path) => [
      path,
      flatten(fromMarkdown(readFileSync(path), { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] })),
    ]),
);

/** As GitHub makes them: without punctuation, and numbered when a heading repeats. */
function anchorsOf(page: string) {
  const slugs = (pages.get(page) ?? [])
    .filter(({ type }) => type === 'heading')
    .map((heading) => flatten(heading).reduce((text, node) => text + ('value' in node ? node.value : ''), ''))
    .map((text) =>
      text
        .toLowerCase()
        .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function resolves(page: string, url: string) {
  const [path, anchor] = decodeURI(url).split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test('every relative link in the Markdown pages leads to a file, and to its heading', () => {
  const links = [...pages].flatMap(([page, nodes]) =>
    nodes.flatMap((node) => ('url' in node && !/^\w+:/.test(node.url) ? [{ page, url: node.url }] : [])),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ page, url }) => !resolves(page, url)).map(({ page, url }) => `${page}: ${url}`)).toEqual([]);
});
