import type { ToolOptions, Turn } from '../turn.js';

export const PROMPTS = {
  explain: { label: 'Explain the app', text: 'Explain this app' },
  design: { label: 'Write a design document', text: 'Write a design document for a travel notice agent' },
  review: { label: 'A long answer to stop', text: 'Review every agent in depth' },
  greeting: { label: 'Change the greeting', text: 'Change the greeting to something warmer' },
  tighten: { label: 'A change with no card', text: 'Tighten the card number guardrail' },
  question: { label: 'One question', text: 'Help me choose a tone of voice' },
  questions: { label: 'Several questions', text: 'Plan a new agent with me' },
  evaluate: { label: 'Run the evaluations', text: 'Run the evaluations' },
  quota: { label: 'A failure', text: 'Show me a quota failure' },
};

export type Scene = (stage: Stage) => Promise<void>;

/** A turn with the timing of a quick Arc. */
export class Stage {
  constructor(
    readonly turn: Turn,
    private readonly pace: number,
  ) {}

  ms(atFullPace: number): number {
    return atFullPace * this.pace;
  }

  async think(title: string, prose: string): Promise<void> {
    await this.turn.sleep(this.ms(300));
    this.turn.think(title, prose);
    await this.turn.sleep(this.ms(800));
  }

  async tool(name: string, options: ToolOptions = {}): Promise<void> {
    const respond = this.turn.startTool(name, options);
    await this.turn.sleep(this.ms(600));
    respond(options.response);
  }

  say(...lines: string[]): Promise<void> {
    return this.turn.stream(lines.join('\n'), { size: 48, pauseMs: this.ms(140) });
  }

  suggest(...scenes: (keyof typeof PROMPTS)[]): void {
    this.turn.suggest(...scenes.map((scene) => PROMPTS[scene].text));
  }
}

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => ':---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function textOf(field: unknown): string {
  return typeof field === 'string' ? field : '';
}
