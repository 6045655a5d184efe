import { z } from 'zod';
import { within } from '../process/wait.js';
import type { Channel, Person } from '../slack/directory.js';
import { isDm } from '../slack/place.js';
import type { AppRules, Rules } from './rules.js';

/** Of an app's editors, a refusal names so many, and waits so long to learn who has left. */
const MOST_LISTED = 30;
const LISTING_MS = 1_500;

/** A person, as the bot names them. */
export const actorSchema = z.object({ id: z.string(), name: z.string() });
export type Actor = z.output<typeof actorSchema>;

/** Facts from Slack. A look-up that fails rejects, so that it admits nobody. */
export interface Directory {
  person(id: string): Promise<Person>;
  channel(id: string): Promise<Channel>;
  groupMembers(id: string): Promise<string[]>;
}

/**
 * Who may take an action on an app. `use`: anybody who may use the app here. `ask`: those who may reach Arc. `edit`: its
 * editors. `decide`: its editors, also in the place where they are asked for decisions. With an `owner`: that person or
 * an editor, in that place too.
 *
 * Two are for its calls, and on a production app they also hold in another app's home. `survey`, for what has none of a
 * caller's words: those who may use it, its listeners, and its editors where they decide. `listen`, for searching or
 * reading those words: on a production app its editors and listeners, and on any other the same as `use`.
 */
export type Rule = 'use' | 'ask' | 'edit' | 'decide' | 'survey' | 'listen' | { owner: string };

export type Refusal =
  | 'guest'
  | 'outsider'
  | 'bot'
  | 'unlisted'
  | 'channel'
  | 'shared'
  | 'app-unlisted'
  | 'app-channel'
  | 'not-editor'
  | 'not-owner'
  | 'not-listener'
  | 'calls-channel'
  | 'no-cards';

/** A person who may use the bot, and how they stand with one app in one place. */
export interface Admitted extends Actor {
  app: AppRules;
  /** Of that app. */
  isEditor: boolean;
  /** Why the bot does not answer here, why they may not use the app, and why the app is not used here. */
  bars: { place?: Refusal; appPerson?: Refusal; appPlace?: Refusal };
  /** The app's editors are asked for decisions here. */
  decidesHere: boolean;
  /** Set for its editors and listeners. */
  isListener?: boolean;
  /** This is the home of one of the apps, where a production app's calls may be studied. */
  isInHome?: boolean;
}

export interface Where {
  channel: string;
  /** Where the event itself says so, which saves a look-up. */
  shared?: boolean;
}

interface ChannelMoves {
  first(id: string): string;
  current(id: string): string;
}

export function holds(channels: string[], channel: string): boolean {
  return channels.includes(channel) || channels.includes('*') || (isDm(channel) && channels.includes('DM'));
}

/** Without an approvals channel, an editor is asked in their own DM. */
function isDecidedIn({ approvals }: AppRules, channel: string): boolean {
  return approvals ? approvals === channel : isDm(channel);
}

function refusalOfCalls(person: Admitted, rule: 'survey' | 'listen'): Refusal | undefined {
  const { app, bars, isListener } = person;
  if (rule === 'survey' && person.isEditor && person.decidesHere) return undefined;
  if (bars.place || !app.production) return bars.place ?? bars.appPlace ?? bars.appPerson;
  // The person comes first, so that nobody is sent to another channel only to be refused there.
  if (!isListener && rule === 'listen') return 'not-listener';
  if (!isListener && bars.appPerson) return bars.appPerson;
  return bars.appPlace && !person.isInHome ? 'calls-channel' : undefined;
}

/** Who may do what. Every entry is first admitted, and then permitted its action. */
export class Policy {
  /** The settings, with each channel under the id that the bot knows it by. A reload makes it a new object. */
  rules: Rules;
  /** The channels where the bot answers even if they are shared. */
  #named: string[];

  constructor(
    private settings: Rules,
    private readonly directory: Directory,
  ) {
    this.rules = settings;
    this.#named = settings.channels;
  }

  replace(settings: Rules, ids: ChannelMoves): void {
    this.settings = settings;
    this.follow(ids);
  }

  /** A rule follows a channel to its new id. Leave to be shared does not: sharing is why Slack changes an id. */
  follow(ids: ChannelMoves): void {
    const { channels, apps } = this.settings;
    const known = (list: string[]): string[] => list.map((id) => ids.first(id));
    this.#named = known(channels.filter((id) => ids.current(id) === id));
    this.rules = {
      ...this.settings,
      channels: known(channels),
      apps: apps.map((app) => ({
        ...app,
        channels: app.channels && known(app.channels),
        home: app.home && known(app.home),
        approvals: app.approvals && ids.first(app.approvals),
      })),
    };
  }

  /** Whether the settings hold this very id. */
  names(id: string): boolean {
    return (
      this.mayBeShared(id) ||
      this.settings.apps.some(({ channels = [], home = [] }) => [...channels, ...home].includes(id))
    );
  }

  /** Whether the settings have the bot write under this very id, whoever reads there. */
  mayBeShared(id: string): boolean {
    return this.settings.channels.includes(id) || this.settings.apps.some(({ approvals }) => approvals === id);
  }

  /** An app that has left the settings has the bot's own rules, so that its threads can still be stopped. */
  app(name: string): AppRules {
    return this.rules.apps.find((app) => app.name === name) ?? { name, production: false, editors: this.rules.editors };
  }

  /** `where` is absent for App Home, which is in no channel. */
  async admit(user: string, appName: string, where?: Where): Promise<Admitted | Refusal> {
    const [person, place] = await Promise.all([this.directory.person(user), where && this.#judgePlace(where)]);
    if (person.standing !== 'member' && !this.#isNamed(person)) return person.standing;
    const { apps, users } = this.rules;
    if (where && place && !apps.some((each) => isDecidedIn(each, where.channel))) return place;
    const app = this.app(appName);
    const isEditor = await this.#isListed(person, app.editors);
    const isUser = isEditor || (await this.#isListed(person, users ?? app.users ?? []));
    if (!isUser && !(await this.#isListed(person, this.#everybody()))) return place ?? 'unlisted';
    const isAppUser = isEditor || (isUser && (!app.users || (await this.#isListed(person, app.users))));
    const isAppPlace = !where || !app.channels || holds(app.channels, where.channel);
    return {
      id: person.id,
      name: person.name,
      app,
      isEditor,
      bars: {
        place,
        appPerson: isAppUser ? undefined : 'app-unlisted',
        appPlace: isAppPlace ? undefined : 'app-channel',
      },
      decidesHere: !!where && isDecidedIn(app, where.channel),
      isListener: isEditor || (await this.#isListed(person, app.listeners ?? [])),
      isInHome: !!where && apps.some(({ home }) => home?.includes(where.channel)),
    };
  }

  /**
   * Undefined if allowed. `anyApp` is for an action that does not reach the app, such as help or Stop: whoever is kept
   * from the app may still take it, unless it is a request or is for editors.
   */
  refusal(person: Admitted, rule: Rule, anyApp = false): Refusal | undefined {
    if (rule === 'survey' || rule === 'listen') return refusalOfCalls(person, rule);
    const { bars, isEditor } = person;
    const isOwned = typeof rule === 'object';
    const isPlaceOpen = person.decidesHere && (rule === 'decide' || isOwned);
    const reachesApp = !anyApp || !(rule === 'use' || isOwned);
    if (bars.place && !isPlaceOpen) return bars.place;
    if (reachesApp && bars.appPlace && !isPlaceOpen) return bars.appPlace;
    if (isEditor) return undefined;
    if (rule === 'edit' || rule === 'decide') return 'not-editor';
    if (reachesApp && bars.appPerson) return bars.appPerson;
    if (isOwned) return person.id === rule.owner ? undefined : 'not-owner';
    return rule === 'ask' && this.rules.askingEdits ? 'no-cards' : undefined;
  }

  /** Whether a person may do something on any app, there or (without `where`) somewhere. It audits nothing. */
  async may(user: string, app: string, rule: Rule, where?: Where): Promise<boolean> {
    const verdict = await this.admit(user, app, where);
    return typeof verdict !== 'string' && !this.refusal(verdict, rule);
  }

  /** The apps on which they may, in the order of the settings. */
  async appsFor(user: string, rule: Rule, where?: Where): Promise<AppRules[]> {
    const { apps } = this.rules;
    const verdicts = await Promise.all(apps.map(({ name }) => this.may(user, name, rule, where)));
    return apps.filter((_, index) => verdicts[index]);
  }

  /** The app's list of editors, without people who have left and groups that are empty. In doubt an entry stays. */
  async presentEditors(app: string): Promise<string[]> {
    const editors = this.app(app).editors.slice(0, MOST_LISTED);
    const isPresent = async (id: string): Promise<boolean> =>
      id === '*' ||
      (id.startsWith('S')
        ? (await this.directory.groupMembers(id)).length > 0
        : !(await this.directory.person(id)).hasLeft);
    const verdicts = await Promise.all(
      editors.map((id) =>
        within(
          LISTING_MS,
          isPresent(id).catch(() => true),
        ),
      ),
    );
    return editors.filter((_, index) => verdicts[index] !== false);
  }

  /** The name to quote a person under, or undefined if their words must not reach Arc. */
  async quotable(user: string): Promise<string | undefined> {
    const person = await this.directory.person(user);
    return person.standing === 'member' || person.standing === 'bot' || this.#isNamed(person) ? person.name : undefined;
  }

  /** All who may use the bot, on whichever app. */
  #everybody(): string[] {
    const { apps, editors, users = apps.flatMap((app) => app.users ?? []) } = this.rules;
    return [...users, ...editors, ...apps.flatMap((app) => [...app.editors, ...(app.listeners ?? [])])];
  }

  /** Guests and outsiders get in only under their own id, never through `*` or a group. Who has left does not at all. */
  #isNamed(person: Person): boolean {
    return !person.hasLeft && this.#everybody().includes(person.id);
  }

  async #isListed(person: Person, list: string[]): Promise<boolean> {
    if (list.includes(person.id)) return true;
    if (person.standing !== 'member') return false;
    if (list.includes('*')) return true;
    const groups = await Promise.all(
      list.filter((id) => id.startsWith('S')).map((id) => this.directory.groupMembers(id)),
    );
    return groups.some((members) => members.includes(person.id));
  }

  async #judgePlace({ channel, shared }: Where): Promise<Refusal | undefined> {
    const { channels } = this.rules;
    if (this.#named.includes(channel)) return undefined;
    if (!holds(channels, channel)) return 'channel';
    if (isDm(channel)) return undefined;
    return (shared ?? (await this.directory.channel(channel)).shared) ? 'shared' : undefined;
  }
}
