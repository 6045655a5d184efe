import type { Metrics } from '../process/metrics.js';
import type { Network } from '../process/network.js';
import type { Timing } from '../process/timing.js';
import type { Unknowns } from '../process/unknowns.js';
import { AppLock } from './app-lock.js';
import { Arc } from './arc.js';
import { Ces, type Reading } from './ces.js';
import { GoogleClient } from './client.js';
import type { GoogleClock } from './clock.js';
import { Conversations } from './conversations.js';
import { defaultCredentials, tokenCredentials, type Credentials } from './credentials.js';
import { Evaluations } from './evaluations.js';
import { Reader } from './reader.js';
import { Storage } from './storage.js';
import { Studio } from './studio.js';

interface GoogleSettings {
  GOOGLE_ACCESS_TOKEN?: string;
  ARC_API_URL: string;
  ARC_STORAGE_URL: string;
  ARC_BUCKET?: string;
}

export interface Google {
  credentials: Credentials;
  arc: Arc;
  studio: Studio;
  lock: AppLock;
  evaluations: Evaluations;
  conversations: Conversations;
  storage: Storage;
}

/** What the clients of a running bot have in common, whoever's they are. */
export interface Common extends Reading {
  clock: GoogleClock;
}

interface Observers {
  metrics: Metrics;
  unknowns: Unknowns;
}

/** The bot's own identity. */
export function sharedCredentials({ GOOGLE_ACCESS_TOKEN: token }: GoogleSettings, network: Network): Credentials {
  return token ? tokenCredentials(token) : defaultCredentials(network.pooled);
}

export function connectGoogle(
  config: GoogleSettings,
  network: Network,
  timing: Timing,
  credentials = sharedCredentials(config, network),
  { clock, budget, urgency = 'person', metrics, unknowns }: Partial<Common & Observers> = {},
): Google {
  const client = new GoogleClient(credentials, network, timing, clock, new Reader(unknowns), metrics);
  const ces = new Ces(client, config.ARC_API_URL, timing, budget && { budget, urgency });
  return {
    credentials,
    arc: new Arc(ces, timing.silenceMs),
    studio: new Studio(ces),
    lock: new AppLock(ces),
    evaluations: new Evaluations(ces),
    conversations: new Conversations(ces),
    storage: new Storage(client, config.ARC_STORAGE_URL, config.ARC_BUCKET),
  };
}
