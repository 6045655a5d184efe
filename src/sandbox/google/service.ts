import type { App } from './app.js';
import type { Callers } from './callers.js';
import type { Evaluating } from './evaluation.js';
import type { Job } from './job.js';
import type { Call, Fault, Recording, TurnRecord } from './records.js';
import type { Session } from './session.js';
import type { SignIn } from './sign-in/index.js';
import type { Script, Tools } from './turn.js';
import type { Json } from './wire.js';

/** The sandbox as its routes see it. `GoogleSandbox` says what each member is for. */
export interface Service extends Tools {
  readonly url: string;
  readonly token: string;
  readonly signIn: SignIn;
  readonly script: Script;
  readonly fault: ((call: Call) => Fault | undefined | Promise<Fault | undefined>) | undefined;
  readonly evaluating: Evaluating | undefined;
  readonly principal: string;
  readonly onboardingSuggestions: Json[];
  readonly calls: Call[];
  readonly turns: TurnRecord[];
  overlaps: number;
  readonly errors: unknown[];
  readonly app: App;
  readonly apps: Map<string, App>;
  readonly callers: Callers;
  readonly jobs: Map<string, Job>;
  readonly recordings: Recording[];
  session(name: string): Session | undefined;
}
