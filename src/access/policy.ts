export interface Actor {
  id: string;
  name: string;
}

export interface Person extends Actor {
  standing: 'member' | 'guest' | 'outsider' | 'bot';
}

export interface Channel {
  /** With another organisation. */
  shared: boolean;
  public: boolean;
  botIsIn: boolean;
}

/** Facts from Slack. A look-up that fails rejects, so that it admits nobody. */
export interface Directory {
  person(id: string): Promise<Person>;
  channel(id: string): Promise<Channel>;
  groupMembers(id: string): Promise<string[]>;
}

export interface Rules {
  /** User ids, user-group ids and `*`. */
  users: string[];
  editors: string[];
  /** Channel ids, `DM` and `*`. */
  channels: string[];
  /** Arc cannot ask for approval, so to ask is to edit. */
  askingEdits: boolean;
}

/** `ask`: reach Arc. `steer`: stop, forget, answer a question. `edit`: approve, undo, rebind. */
export type Action = 'ask' | 'steer' | 'edit';

export type Refusal =
  'guest' | 'outsider' | 'bot' | 'unlisted' | 'channel' | 'shared' | 'not-editor' | 'not-owner' | 'no-cards';

/** A person who may use the bot here. */
export interface Visitor extends Actor {
  isEditor: boolean;
}

export interface Where {
  channel: string;
  /** Where the event itself says so, which saves a look-up. */
  shared?: boolean;
}

export function isDm(channel: string): boolean {
  return channel.startsWith('D');
}

/** Who may do what. Every entry is first admitted, and then permitted its action. */
export class Policy {
  constructor(
    readonly rules: Rules,
    private readonly directory: Directory,
  ) {}

  /** `where` is absent for App Home, which is in no channel. */
  async admit(user: string, where?: Where): Promise<Visitor | Refusal> {
    const [person, wrongPlace] = await Promise.all([this.directory.person(user), where && this.#judgePlace(where)]);
    const { users, editors } = this.rules;
    if (person.standing !== 'member' && !this.#isNamed(person)) return person.standing;
    if (wrongPlace) return wrongPlace;
    const isEditor = await this.#isListed(person, editors);
    if (!isEditor && !(await this.#isListed(person, users))) return 'unlisted';
    return { id: person.id, name: person.name, isEditor };
  }

  /** Undefined if allowed. `owner` is whoever asked for the thing that is being steered. */
  refusal(visitor: Visitor, action: Action, owner?: string): Refusal | undefined {
    if (visitor.isEditor) return undefined;
    if (action === 'ask') return this.rules.askingEdits ? 'no-cards' : undefined;
    if (action === 'steer') return visitor.id === owner ? undefined : 'not-owner';
    return 'not-editor';
  }

  /** The name to quote a person under, or undefined if their words must not reach Arc. */
  async quotable(user: string): Promise<string | undefined> {
    const person = await this.directory.person(user);
    return person.standing === 'member' || person.standing === 'bot' || this.#isNamed(person) ? person.name : undefined;
  }

  /** Guests and outsiders get in only under their own id, never through `*` or a group. */
  #isNamed(person: Person): boolean {
    return this.rules.users.includes(person.id) || this.rules.editors.includes(person.id);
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
    if (channels.includes(channel)) return undefined;
    if (!channels.includes('*') && !(isDm(channel) && channels.includes('DM'))) return 'channel';
    if (isDm(channel)) return undefined;
    return (shared ?? (await this.directory.channel(channel)).shared) ? 'shared' : undefined;
  }
}
