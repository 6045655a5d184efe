import { homeEntry } from '../../conversation/home-entry.js';
import { defineSpec } from '../../runtime/spec.js';

export const HOME = defineSpec({
  name: 'home',
  deskEntry: homeEntry,
  uses: ['store', 'chat', 'settings', 'mail', 'timing'],
});
