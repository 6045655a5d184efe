import { defineSpec } from '../../runtime/spec.js';

export const APPS = defineSpec({ name: 'apps', uses: ['policy', 'settings'] });
