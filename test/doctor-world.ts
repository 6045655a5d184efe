import { runDoctor, type DoctorOptions } from '../src/app/doctor/doctor.js';
import { DEFAULT_APP } from '../src/sandbox/google/index.js';
import { arcYml } from './arc-yml.js';
import { world, type World, type WorldOptions } from './world.js';

export async function runIn(w: Pick<World, 'env'>, env = {}, options: DoctorOptions = {}) {
  const lines: string[] = [];
  const healthy = await runDoctor({ ...w.env, ...env }, options, (line) => lines.push(line));
  return { healthy, report: lines.join('\n') };
}

export const PROD = 'projects/live-project/locations/us/apps/card-support';

/** A dev app and a production app, with nothing wrong. */
export async function twoApps(options: WorldOptions = {}) {
  const prod = { app: PROD, production: true, editors: ['UEDITOR', 'UOTHER'], approvals: 'CGENERAL' };
  const ARC_CONFIG = arcYml({ apps: { dev: { app: DEFAULT_APP }, prod } });
  const w = await world({ stopped: true, ...options, env: { ARC_APP: '', ARC_CONFIG } });
  w.google.addApp(PROD, 'Card Support');
  return w;
}
