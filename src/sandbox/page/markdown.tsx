import type { Nodes, Table } from 'mdast';
import { createElement, Fragment, useMemo, type ReactNode } from 'react';
import { parseMarkdown } from '../slack/markdown.js';
import { Link } from './link.js';

const TAGS: Partial<Record<Nodes['type'], string>> = {
  paragraph: 'p',
  // Slack draws every heading at one size.
  heading: 'h4',
  strong: 'strong',
  emphasis: 'em',
  delete: 'del',
  blockquote: 'blockquote',
  thematicBreak: 'hr',
  break: 'br',
};
const DIFF_LINES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

export function Code({ source, language }: { source: string; language?: string | null }): ReactNode {
  if (language !== 'diff') return <pre className="code">{source}</pre>;
  return (
    <pre className="code diff">
      {source.split('\n').map((line, index) => (
        <span key={index} className={DIFF_LINES[line.charAt(0)]}>{`${line}\n`}</span>
      ))}
    </pre>
  );
}

function drawTable({ children, align }: Table): ReactNode {
  const [head, ...body] = children.map((row, line) => (
    <tr key={line}>
      {row.children.map((cell, key) =>
        createElement(line === 0 ? 'th' : 'td', { key, className: align?.[key] }, draw(cell)),
      )}
    </tr>
  ));
  return (
    <div className="table">
      <table>
        <thead>{head}</thead>
        <tbody>{body}</tbody>
      </table>
    </div>
  );
}

function draw(node: Nodes): ReactNode {
  if (node.type === 'table') return drawTable(node);
  const inner =
    'children' in node ? node.children.map((child, key) => <Fragment key={key}>{draw(child)}</Fragment>) : undefined;
  switch (node.type) {
    case 'code':
      return <Code source={node.value} language={node.lang} />;
    case 'inlineCode':
      return <code>{node.value}</code>;
    case 'link':
      return <Link href={node.url}>{inner}</Link>;
    case 'image':
      return <Link href={node.url}>{node.alt || node.url}</Link>;
    case 'list':
      return node.ordered ? <ol start={node.start ?? 1}>{inner}</ol> : <ul>{inner}</ul>;
    case 'listItem':
      return <li data-checked={node.checked}>{inner}</li>;
    default:
      return 'value' in node ? node.value : createElement(TAGS[node.type] ?? Fragment, null, inner);
  }
}

export function Markdown({ source }: { source: string }): ReactNode {
  return useMemo(() => <div className="markdown">{draw(parseMarkdown(source))}</div>, [source]);
}
