import { readFileSync } from 'node:fs';
import { isMap, isScalar, isSeq, LineCounter, parseDocument, visit, type Document, type YAMLError } from 'yaml';
import { asItLooks } from '../ui/normalise.js';
import { quoteNamesInYaml } from './config-names.js';
import { fileSchema, type AppFile } from './config-schema.js';

interface Mistake {
  /** Where in the text. */
  offset: number;
  message: string;
}

const SYNTAX_FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'it is indented with a tab. Use spaces.',
  DUPLICATE_KEY: 'this key is given twice. Keep one.',
  BAD_ALIAS: 'a bare * is not YAML. Write "*", with the quotes.',
  BAD_SCALAR_START:
    'a value begins with a sign that YAML keeps for itself. Write the bare id, put a name such as "@leads" in quotes, and remove any ``` line.',
  MULTIPLE_DOCS: 'a second document begins here. Remove the --- line.',
};

/** A file that was cut short or badly mounted would otherwise leave ARC_APP without its rules. */
const EMPTY =
  'It names no app. Write "apps:", below it a short name such as "dev:", and below that "app: projects/…", each further indented. To run without the file, delete it and leave ARC_CONFIG unset.';

function syntaxMistakes(document: Document): Mistake[] {
  const mistakes = document.errors.map(({ code, pos, message }) => ({
    offset: pos[0],
    message:
      SYNTAX_FIXES[code] ??
      `this is not YAML (${message}). Check the indentation, brackets and colons here and in the line above.`,
  }));
  visit(document, {
    Alias(_, alias) {
      const message = `*${alias.source} refers to nothing. Define &${alias.source} above it, or remove the *.`;
      if (alias.source && !alias.resolve(document)) mistakes.push({ offset: alias.range?.[0] ?? 0, message });
    },
  });
  return mistakes;
}

/** Where the key or item at this path stands, or else the nearest thing around it. */
function offsetOf(node: unknown, [step, ...rest]: PropertyKey[]): number | undefined {
  if (isSeq(node) && typeof step === 'number') {
    const item = node.items[step];
    return isScalar(item) ? item.range?.[0] : undefined;
  }
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
  return pair && isScalar(pair.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}

/** Whether it stands for one space or two decides which app a rule belongs to, so it is not guessed. */
function wideIndents(text: string): string[] {
  const fix = 'it is indented with an ideographic space (U+3000). Use ordinary spaces.';
  return text
    .split('\n')
    .flatMap((line, index) => (/^[^\S\u3000]*\u3000\s*[^\s#＃]/.test(line) ? [`line ${index + 1}: ${fix}`] : []));
}

/** Reads arc.yml. It gives either the file, or all its mistakes, each with its line and its fix. */
export function readAppFile(path: string): { file?: AppFile; problems?: string[] } {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { problems: [`It cannot be read (${code}). Set ARC_CONFIG to a file that the bot may read.`] };
  }
  if (text.includes('\0')) return { problems: ['It is not UTF-8 text. Save it as UTF-8.'] };
  const wide = wideIndents(text);
  if (wide.length > 0) return { problems: wide };
  // A full-width colon has its space built in.
  text = quoteNamesInYaml(asItLooks(text.replace(/：(?=\S)/g, ': ')).replaceAll('、', ','));
  const lineCounter = new LineCounter();
  const lineOf = ({ offset }: Mistake): number => lineCounter.linePos(offset).line || 1;
  const report = (mistakes: Mistake[]): { problems: string[] } => ({
    problems: mistakes
      .toSorted((a, b) => a.offset - b.offset)
      .map((mistake) => `line ${lineOf(mistake)}: ${mistake.message}`),
  });
  // With the failsafe schema every value is text, so that no id or name turns into a number.
  const document = parseDocument(text, { schema: 'failsafe', merge: true, lineCounter, prettyErrors: false });
  const broken = syntaxMistakes(document);
  // YAML's later complaints about a line only follow from its first.
  if (broken.length > 0)
    return report(broken.filter((mistake) => mistake === broken.find((first) => lineOf(first) === lineOf(mistake))));
  const { data, error } = fileSchema.safeParse(document.toJS() || {});
  if (data) return data.apps.length + Object.keys(data.accounts).length > 0 ? { file: data } : { problems: [EMPTY] };
  return report(
    error.issues.map(({ path: keys, message }) => ({
      offset: offsetOf(document.contents, keys) ?? 0,
      message: `${keys.findLast((key) => typeof key === 'string') ?? 'the file'} ${message}`,
    })),
  );
}
