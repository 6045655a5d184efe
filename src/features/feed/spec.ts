import { defineSpec } from '../../runtime/spec.js';

/** The feed stores nothing in threads or desks: it has lanes of its own. */
export const FEED = defineSpec({ name: 'feed', uses: ['store', 'mail', 'policy', 'directory', 'settings', 'timing'] });
