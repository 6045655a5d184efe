import { table, textOf, type Scene } from './stage.js';

/** An object's folder, the time of its upload, and the random part that the bot adds. */
const UPLOAD_PREFIX = /^.*\/(\d+_([\da-f]{8}_)?)?/;
/** What the bot adds to the name of text in a format that Arc does not list. */
const ADDED_EXTENSION = /(?<=\.(ya?ml|py|tsx?|toml|ini|log|sh|sql|proto|jsonl|tsv|tf|java|go))\.txt$/;

/** How the bot passes on a forwarded message, or the one that its shortcut was used on. */
export const FORWARDED = /^Quoted(?: from (.+))?:((?:\n>.*)+)/m;

export const attachments: Scene = async (stage) => {
  const rows = stage.turn.attachments.map(({ name, contentType, sizeBytes }) => [
    `\`${name.replace(UPLOAD_PREFIX, '').replace(ADDED_EXTENSION, '').replaceAll(/[|`]/g, ' ')}\``,
    contentType,
    `${sizeBytes.toLocaleString('en-US')} bytes`,
  ]);
  await stage.think('Opening the Files', 'I am checking what was attached.');
  await stage.say(
    'These reached me through Cloud Storage:',
    '',
    table(['File', 'Type', 'Size'], rows),
    '',
    'The real Arc would now read them. I am scripted, so I can only confirm that they arrived.',
  );
  stage.suggest('design', 'explain');
};

export const forwarded: Scene = async (stage) => {
  const { app, message } = stage.turn;
  const [, author = 'somebody', quote = ''] = FORWARDED.exec(message) ?? [];
  const named = app
    .list('agents')
    .find(({ displayName }) => quote.toLowerCase().includes(displayName.toLowerCase().replace(/s$/, '')));
  await stage.think('Reading the Forwarded Message', 'I am matching it with the agents.');
  await stage.say(
    `You passed on this from ${author.replace(/^@/, '')}:`,
    quote,
    '',
    named
      ? `I would begin with **${named.displayName}**. Its job: ${textOf(named.description)}`
      : 'It names none of the agents. The real Arc would work out which one it concerns.',
  );
  stage.turn.title('A forwarded message');
  stage.suggest('review', 'evaluate');
};

/** How the bot passes on an item of a feed. */
export const FROM_FEED = /^Quoted from the app’s feed.*\n> (.*)/m;

export const feedItem: Scene = async (stage) => {
  const { app, message } = stage.turn;
  await stage.think('Reading the Item', 'I am looking it up in the changelog.');
  await stage.tool('list_changelogs', { args: { parent: app.name } });
  await stage.say(
    'The feed gave me these facts:',
    `> ${FROM_FEED.exec(message)?.[1] ?? ''}`,
    '',
    'The real Arc would now read the app and say what this means for callers. I am scripted, and changed nothing.',
  );
  stage.turn.title('An item of the feed');
  stage.suggest('evaluate', 'explain');
};
