import { pathInApp } from './names.js';

const ID = '[A-Za-z0-9](?:[\\w.-]*[A-Za-z0-9])?';
/** An app's resource name, alone or in a console address, with whatever path and query follow it. */
const LINK = new RegExp(
  `\\bprojects/([A-Za-z0-9][\\w.:-]{0,200})/locations/(${ID})/apps/(${ID})(/[\\w./-]*)?(?:\\?([^\\s<>()|"'\`#]*))?`,
  'gi',
);
const IN_PATH = new RegExp(`^/conversations\\b(?:/(${ID}))?`, 'i');
/** What follows an id is the punctuation of the sentence around the link. */
const IN_QUERY = new RegExp(`^${ID}`);

/** An app that some text names, and the conversation in it, if it names one. */
export interface AppLink {
  app: string;
  /** Empty for a link to the app's conversations that names none, as when its end was cut off. */
  conversation?: string;
}

function conversationIn(path: string, query: string): string | undefined {
  // An address that was copied from a web page may still be encoded.
  const params = new URLSearchParams(query.replaceAll('&amp;', '&'));
  const inPath = IN_PATH.exec(path);
  if (!inPath && !params.get('panel')?.toLowerCase().startsWith('conversation')) return undefined;
  return inPath?.[1] ?? IN_QUERY.exec(params.get('id') ?? '')?.[0] ?? '';
}

/** In the order of the text, each once. */
export function linksIn(text: string): AppLink[] {
  const links = [...text.replace(/%3A/gi, ':').matchAll(LINK)].map(
    ([, project = '', location = '', id, path = '', query = '']): AppLink => ({
      app: `projects/${project.toLowerCase()}/locations/${location.toLowerCase()}/apps/${id}`,
      conversation: conversationIn(path, query),
    }),
  );
  return [...new Map(links.map((link) => [`${link.app} ${link.conversation}`, link])).values()];
}

/** The one of `apps` that a link means. A project's number fits any id, so an exact name wins, and then the first. */
export function appMeant(link: AppLink, apps: readonly string[]): string | undefined {
  return apps.find((app) => app === link.app) ?? apps.find((app) => pathInApp(app, link.app) === '');
}
