import { createSlackAdapter } from '@chat-adapter/slack';
import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { ask, readAhead } from './arc.js';

const { SLACK_API_URL, SLACK_APP_TOKEN, SLACK_BOT_TOKEN } = process.env;
const slack = createSlackAdapter({
  mode: 'socket',
  botToken: SLACK_BOT_TOKEN,
  appToken: SLACK_APP_TOKEN,
  apiUrl: SLACK_API_URL,
  // The app is an agent, as ours is: each message in a DM then begins a thread that can be streamed to.
  agentView: true,
});
const chat = new Chat({ userName: 'Arc', adapters: { slack }, state: createMemoryState() });

async function answer(thread, message) {
  const texts = readAhead(ask(message.text));
  await thread.startTyping('is thinking…');
  await thread.post(texts);
}

chat.onNewMention(answer);
chat.onDirectMessage(answer);
await chat.initialize();
