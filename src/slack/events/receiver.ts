import type { RequestListener } from 'node:http';
import { App, HTTPReceiver, SocketModeReceiver, type Receiver, type ReceiverEvent } from '@slack/bolt';
import type { Dispatcher } from 'undici';
import type { Log } from '../../process/log.js';
import type { Timing } from '../../process/timing.js';
import type { Identity } from '../identity.js';
import { clientOptions, sdkLogger } from '../web-client.js';
import type { ClientMaker } from './connection.js';
import type { Intake } from './intake.js';
import { listen } from './listeners.js';
import { refusalOf } from './signature.js';
import { Socket } from './socket.js';

/** Bolt acknowledges an event before its listeners run, so a crash would lose it. This one does so afterwards. */
class StoreFirstApp extends App {
  override async processEvent(event: ReceiverEvent): Promise<void> {
    await super.processEvent({ ...event, ack: () => Promise.resolve() });
    await event.ack();
  }
}

/** With an app token the bot uses Socket Mode, and otherwise signed requests. */
interface InletSettings {
  SLACK_API_URL: string;
  SLACK_APP_TOKEN?: string;
  SLACK_SIGNING_SECRET?: string;
  /** With Redis there may be replicas, so other sockets on the same token are expected. */
  REDIS_URL?: string;
}

/** The way in from Slack: a socket, or a listener for `/slack/events`. */
export type Inlet = { socket: Socket; requests?: never } | { socket?: never; requests: RequestListener };

export function createInlet(
  config: InletSettings,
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

  const { SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret = '' } = config;
  if (!appToken) {
    const receiver = new HTTPReceiver({ signingSecret, logger });
    connect(receiver);
    const requests: RequestListener = (request, response) =>
      void refusalOf(request, signingSecret).then((refusal) => {
        if (!refusal) return receiver.requestListener(request, response);
        const { status, why, aheadSeconds } = refusal;
        log.warn({ status, aheadSeconds }, `a request to /slack/events ${why}`);
        // What is left unread of a body would hold up the connection's next request.
        request.resume();
        return void response.writeHead(status).end();
      });
    return { requests };
  }
  const makeClient: ClientMaker = (socketDispatcher) => {
    const receiver = new SocketModeReceiver({
      appToken,
      logger,
      dispatcher: socketDispatcher,
      clientPingTimeout: timing.pongMs,
      autoReconnectEnabled: false,
      installerOptions: { clientOptions: { ...options } },
    });
    connect(receiver);
    return receiver.client;
  };
  return { socket: new Socket(makeClient, dispatcher, timing, log, !!config.REDIS_URL) };
}
