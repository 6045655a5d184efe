import type { Config } from '../config.js';
import type { Network } from '../network.js';
import type { Timing } from '../timing.js';
import { Arc } from './arc.js';
import { Ces } from './ces.js';
import { GoogleClient } from './client.js';
import { defaultCredentials, tokenCredentials, type Credentials } from './credentials.js';
import { Storage } from './storage.js';
import { Studio } from './studio.js';

export interface Google {
  credentials: Credentials;
  arc: Arc;
  studio: Studio;
  storage: Storage;
}

export function connectGoogle(config: Config, network: Network, timing: Timing): Google {
  const token = config.GOOGLE_ACCESS_TOKEN;
  const credentials = token ? tokenCredentials(token) : defaultCredentials(network.pooled);
  const client = new GoogleClient(credentials, network, timing);
  const ces = new Ces(client, config.ARC_API_URL);
  return {
    credentials,
    arc: new Arc(ces, timing.silenceMs),
    studio: new Studio(ces),
    storage: new Storage(client, config.ARC_STORAGE_URL, config.ARC_BUCKET),
  };
}
