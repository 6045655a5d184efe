import type { RequestListener } from 'node:http';
import { App, HTTPReceiver, SocketModeReceiver, type Receiver, type ReceiverEvent } from '@slack/bolt';
import type { Dispatcher } from 'undici';
import type { Config } from '../../config.js';
import type { Log } from '../../log.js';
import type { Timing } from '../../timing.js';
import type { Identity } from '../identity.js';
import { clientOptions, sdkLogger } from '../out/web-client.js';
import type { Intake } from './intake.js';
import { listen } from './listeners.js';
import { Socket } from './socket.js';

/** Bolt acknowledges an event before its listeners run, so a crash would lose it. This one does so afterwards. */
class StoreFirstApp extends App {
  override async processEvent(event: ReceiverEvent): Promise<void> {
    await super.processEvent({ ...event, ack: () => Promise.resolve() });
    await event.ack();
  }
}

/** The way in from Slack: a socket, or a listener for `/slack/events`. */
export type Inlet = { socket: Socket; requests?: never } | { socket?: never; requests: RequestListener };

export function createInlet(
  config: Config,
  timing: Timing,
  identity: Identity,
  intake: Intake,
  dispatcher: Dispatcher,
  log: Log,
): Inlet {
  const logger = sdkLogger(log);
  const options = clientOptions(config.SLACK_API_URL, dispatcher);
  const connect = (receiver: Receiver): void => {
    const { botId, botUserId } = identity;
    const app = new StoreFirstApp({
      receiver,
      logger,
      clientOptions: options,
      authorize: () => Promise.resolve({ botId, botUserId }),
      convoStore: false,
      ignoreSelf: false,
    });
    app.error((error) => {
      log.error({ err: error.original ?? error }, 'an event could not be stored, so it is not acknowledged');
      return Promise.reject(error);
    });
    listen(app, intake);
  };

  if (!config.SLACK_APP_TOKEN) {
    const receiver = new HTTPReceiver({ signingSecret: config.SLACK_SIGNING_SECRET ?? '', logger });
    connect(receiver);
    return { requests: receiver.requestListener };
  }
  const receiver = new SocketModeReceiver({
    appToken: config.SLACK_APP_TOKEN,
    logger,
    dispatcher,
    clientPingTimeout: timing.pongMs,
    autoReconnectEnabled: false,
    installerOptions: { clientOptions: { ...options } },
  });
  connect(receiver);
  return { socket: new Socket(receiver.client, timing, log, !!config.REDIS_URL) };
}
