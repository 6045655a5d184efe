import type { MrkdwnElement } from '@slack/types';
import { z } from 'zod';
import { link, markup } from './blocks.js';

/** An app's resource name, and what people call it. */
export const appLabelSchema = z.object({ name: z.string(), label: z.string(), production: z.boolean().optional() });
export type AppLabel = z.output<typeof appLabelSchema>;

/** The app in plain text. */
export function appTitle({ label, production }: AppLabel): string {
  return production ? `${label} (production)` : label;
}

/** The app in Slack's markup, linked to the console. */
export function appLink(app: AppLabel): string {
  return `${link(`https://ces.cloud.google.com/${app.name}`, app.label)}${app.production ? ' `production`' : ''}`;
}

/** For a thread that has named its app: only a production app is named again. */
export function productionMark(app: AppLabel): MrkdwnElement[] {
  return app.production ? [markup(appLink(app))] : [];
}
