import type { Service } from './service.js';

// Google takes a project's id or its number, and may answer with either.

export function byNumber({ behaviour: { projectNumber }, app }: Service, text: string): string {
  return projectNumber ? text.replaceAll(`projects/${app.project}/`, `projects/${projectNumber}/`) : text;
}

export function byId({ behaviour: { projectNumber }, app }: Service, text: string): string {
  return projectNumber ? text.replaceAll(`projects/${projectNumber}/`, `projects/${app.project}/`) : text;
}
