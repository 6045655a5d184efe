// People write #support or @leads where an id belongs. Unquoted, the first is a comment in .env and in YAML, and would
// silently drop a rule. Here such names get quotes, so that they are refused by name and doctor can find their ids.

const COMMENT = /\s+#(\s.*)?$/;
const ENV_NAMES = /^([ \t]*(?:export )?ARC_(?:EDITORS|USERS|CHANNELS)[ \t]*=)((?:[^#"'`\r\n]*,)?[ \t]*#[^\s#].*)$/gim;

export function quoteNamesInEnv(text: string): string {
  return text.replace(
    ENV_NAMES,
    (_, key: string, value: string) => `${key}"${value.replace(COMMENT, '').replaceAll('"', ' ')}"`,
  );
}

const YAML_LINE = /^( *)((?:editors|users|listeners|channels|home|approvals):|-) +(.*)$/;
/** "C0123 #support" is an id with a comment, so a name counts only where an item begins. */
const YAML_NAME = /^(?:\[|[^#]*,)? *(?:#[^\s#]|@(?![UW]\d))/;

export function quoteNamesInYaml(text: string): string {
  const lines = text.split('\n');
  const quoted = lines.map((line, index) => {
    const [, indent = '', key = '', value = ''] = YAML_LINE.exec(line) ?? [];
    if (!YAML_NAME.test(value)) return line;
    const next = lines.slice(index + 1).find((each) => /^ *[^\s#]/.test(each)) ?? '';
    const goesOn = next.startsWith(`${indent} `) || (key !== '-' && next.startsWith(`${indent}-`));
    // Where the list goes on below, as after "editors: #leads", it is a comment.
    if (goesOn || /^\[[^\]]*$/.test(value) || (key === '-' && /^[^#@]/.test(value))) return line;
    return `${indent}${key} ${JSON.stringify(value.replace(COMMENT, '').replace(/^\[(.*?)\].*/, '$1'))}`;
  });
  return quoted.join('\n');
}
