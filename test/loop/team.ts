import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_APP } from '../../src/sandbox/google/index.js';
import { seedDeployments } from '../../src/sandbox/google/scenes/changing.js';
import { arcYml } from '../arc-yml.js';
import { world, type World, type WorldOptions } from '../world.js';

export const PROD = 'projects/demo-live/locations/us/apps/card-support';

/** The channel's app is dev. Member may also ask on prod, and Colleague may not. */
export async function team(options: WorldOptions = {}, rules: { dev?: object; prod?: object } = {}) {
  const apps = {
    dev: { app: DEFAULT_APP, ...rules.dev },
    prod: { app: PROD, production: true, users: ['UMEMBER'], previews: ['web-preview'], ...rules.prod },
  };
  const w = await world({ ...options, env: { ARC_CONFIG: arcYml({ apps }), ...options.env } });
  const prod = w.google.addApp(PROD, 'Card Support');
  for (const app of w.google.apps.values()) seedDeployments(w.google, app);
  return { ...w, prod };
}

/** Every byte that the bot has stored, the write-ahead log included. */
export function stored(w: World) {
  const folder = w.env.ARC_DATA_DIR;
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join('');
}
