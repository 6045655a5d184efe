import { App } from '@slack/bolt';
import { ask, readAhead } from './arc.js';

const { SLACK_API_URL, SLACK_APP_TOKEN, SLACK_BOT_TOKEN } = process.env;
const app = new App({
  token: SLACK_BOT_TOKEN,
  appToken: SLACK_APP_TOKEN,
  socketMode: true,
  clientOptions: { slackApiUrl: SLACK_API_URL },
});

async function answer({ event, client, sayStream }) {
  const texts = readAhead(ask(event.text));
  await client.assistant.threads.setStatus({ channel_id: event.channel, thread_ts: event.ts, status: 'is thinking…' });
  const stream = sayStream();
  for await (const text of texts) await stream.append({ markdown_text: text });
  await stream.stop();
}

app.event('app_mention', answer);
app.message(async (args) => {
  if (args.event.channel_type === 'im' && !args.event.subtype) await answer(args);
});
await app.start();
