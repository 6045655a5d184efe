import { z } from 'zod';
import type { Actor } from '../access/policy.js';
import type { FormAnswer } from '../slack/events/intake.js';
import { inForm } from '../slack/fallback.js';
import type { Message } from '../slack/message.js';
import type { Growing, Panel, View } from '../slack/writers/view.js';
import { context, link, markup, withTimes } from '../ui/blocks.js';
import { buttonsFor, type Buttons } from '../ui/buttons.js';
import type { FormAddress } from '../ui/forms.js';
import { Pager } from '../ui/markdown/pager.js';
import { pack } from '../ui/pack.js';
import type { Action, Visitor } from './action.js';

/** One button of one panel. `index` tells it from the panel's others with that verb. */
export const buttonRef = z.object({
  panelId: z.string(),
  verb: z.string(),
  index: z.number().optional(),
  /** Set if it is not the lane that sends its words. */
  lane: z.string().optional(),
});
export type ButtonRef = z.output<typeof buttonRef>;

/** A press that has led to something being sent. `resultId` is the panel that shows what came of it. */
export interface Use extends Pick<ButtonRef, 'verb' | 'index'> {
  by: Actor;
  resultId: string;
  /** The words that it sent, if any. */
  text?: string;
}

/** A click on a button. */
export interface Press {
  visitor: Visitor;
  button: ButtonRef;
  /** Which of several buttons with one verb. */
  index?: number;
  /** Opens a form, for three seconds. */
  triggerId: string;
  /** For a form whose answers should come to this panel. */
  form: FormAddress;
}

interface Definition<Context, P, Verb extends string> {
  /** `pager` belongs to this panel, and remembers its finished pages. */
  render: (panel: P, button: Buttons<Verb>, pager: Pager) => Message[];
  /** How it looks in a second channel, if not the same. */
  renderCopy?: (panel: P, button: Buttons<NoInfer<Verb>>, pager: Pager) => Message[];
  /** One handler for each verb that `render` uses. */
  buttons: Record<NoInfer<Verb>, (lane: Context, panel: P, press: Press) => Action>;
  /** Uses a button up. It is called only once the press has sent something, and after a crash perhaps again. */
  used?: (lane: Context, panel: P, use: Use) => void;
  /** Whether this button will probably open a form, which then opens in time however long its checks take. */
  opensForm?(panel: P, verb: NoInfer<Verb>): boolean;
  /** Takes the answers of a form that one of its buttons opened. */
  form?: (lane: Context, panel: P, answers: FormAnswer[], visitor: Visitor) => Action;
  /** The lane itself will change it again, so it stays in the lane's record. */
  isOpen?: (panel: P) => boolean;
  /** It is not open, yet has a button that works for the life of a session. */
  keepsButton?: (panel: P) => boolean;
  growing?: (panel: P, button: Buttons<NoInfer<Verb>>, pager: Pager) => Growing;
  /** How it reads in an export. */
  markdown?: (panel: P) => string;
  /** Whose share of Slack's budget it spends. */
  person?: (panel: P) => string;
}

/** How one type of panel looks, and what its buttons do. Only a `panelMaker` makes one. */
export type PanelKind<Context, P = Panel> = Definition<Context, P, string> & { readonly verbsAreHandled: true };

export type PanelKinds<Context, P extends Panel> = {
  [Type in P['type']]: PanelKind<Context, Extract<P, { type: Type }>>;
};

type PanelMaker<Context> = <P, Verb extends string = never>(
  definition: Definition<Context, P, Verb>,
) => PanelKind<Context, P>;

/** Gives the function that defines panels for one kind of lane. */
export function panelMaker<Context>(): PanelMaker<Context> {
  return (definition) => ({ ...definition, verbsAreHandled: true });
}

/** `value` is what the panel's buttons carry. */
export function viewOf<P>(kind: PanelKind<never, P>, panel: P, value: string): View {
  const pager = new Pager();
  const button = buttonsFor(value);
  return {
    messages: (form) => inForm(form, kind.render(panel, button, pager)),
    isOpen: () => kind.isOpen?.(panel) ?? false,
    growing: kind.growing?.(panel, button, pager),
    person: kind.person?.(panel),
  };
}

export function copyOf<P>(kind: PanelKind<never, P>, panel: P, value: string): Message[] {
  return (kind.renderCopy ?? kind.render)(panel, buttonsFor(value), new Pager());
}

/** Plain text with an optional link: the one panel that every lane can show. */
export const noticeSchema = z.object({
  type: z.literal('notice'),
  id: z.string(),
  text: z.string(),
  link: z.object({ url: z.string(), label: z.string() }).optional(),
  /** The times that the bot wrote into the text. */
  times: z.array(z.number()).optional(),
});
export type Notice = z.output<typeof noticeSchema>;

export const noticeKind = panelMaker<unknown>()({
  render(notice: Notice): Message[] {
    const links = notice.link ? [context(markup(link(notice.link.url, notice.link.label)))] : [];
    return pack(notice.text, [], [withTimes(notice.text, notice.times), ...links]);
  },
  buttons: {},
});
