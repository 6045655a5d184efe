import type { ToolOptions, Turn } from '../turn.js';
import { PROMPTS, worksOver } from './prompts.js';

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
    const prompts = scenes.map((scene) => PROMPTS[scene]);
    const { transport } = this.turn.request;
    this.turn.suggest(...prompts.filter((prompt) => worksOver(transport, prompt)).map(({ text }) => text));
  }
}

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => ':---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function textOf(field: unknown): string {
  return typeof field === 'string' ? field : '';
}
