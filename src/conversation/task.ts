import type { Rule } from '../access/policy.js';
import type { AppRules } from '../access/rules.js';
import type { LaneContext } from '../runtime/context.js';

/** One of the things that people come for. The help leads with these, and App Home has a button for each. */
export interface Task {
  label: string;
  /** Tasks are listed by this. */
  stage: 'build' | 'check' | 'ship' | 'own';
  /** What it needs: an app, or an app and words from a form's field with this label. With neither, App Home shows it once. */
  takes?: 'app' | { words: string };
  /** What the help says to type, if not the command. */
  typed?: string;
  /** Who is offered it, where that depends on the app. Only the command's own check lets anybody through. */
  may?(this: void, app: AppRules): Rule;
  /** False while it would be of no use. */
  isOffered?(this: void, lane: LaneContext, app: string): Promise<boolean>;
  /** For one that acts at once: Slack asks this before the press counts. */
  warning?: string;
}

/** A command, as the help lists it. */
export interface Listed {
  word: string;
  usage?: string;
  about: string;
  may: Rule;
  anyApp?: boolean;
  task?: Task;
}

export type TaskCommand = Listed & { task: Task };

const STAGES: Task['stage'][] = ['build', 'check', 'ship', 'own'];

/** The tasks among these commands, in the order of the work. */
export function tasksAmong(commands: Listed[]): TaskCommand[] {
  return STAGES.flatMap((stage) => commands.filter((each): each is TaskCommand => each.task?.stage === stage));
}

/** Who is offered a command, where the app is the conversation's own. */
export function ruleOn({ may, task }: Listed, app: AppRules): Rule {
  return task?.may?.(app) ?? may;
}
