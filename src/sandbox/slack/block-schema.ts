import { z } from 'zod';

const chars = (max: number) => z.string().min(1).max(max);
const plain = (max: number) =>
  z.strictObject({ type: z.literal('plain_text'), text: chars(max), emoji: z.boolean().optional() });
const text = (max: number) =>
  z.discriminatedUnion('type', [
    plain(max),
    z.strictObject({ type: z.literal('mrkdwn'), text: chars(max), verbatim: z.boolean().optional() }),
  ]);
const list = <Item extends z.ZodType>(item: Item, max: number) => z.array(item).min(1).max(max);

const confirm = z.object({ title: plain(100), text: text(300), confirm: plain(30), deny: plain(30) });
const element = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({
    type: z.literal(type),
    action_id: chars(255).optional(),
    confirm: confirm.optional(),
    placeholder: plain(150).optional(),
    ...shape,
  });

const option = (label: z.ZodType) => z.object({ text: label, value: chars(75), description: text(75).optional() });
const menu = {
  options: list(option(plain(75)), 100).optional(),
  option_groups: list(z.object({ label: plain(75), options: list(option(plain(75)), 100) }), 100).optional(),
};
const button = element('button', {
  text: plain(75),
  value: chars(2000).optional(),
  url: z.url().max(3000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
  accessibility_label: chars(75).optional(),
});
const overflow = element('overflow', { options: list(option(plain(75)), 5) });
const pickers = [
  element('static_select', menu),
  element('multi_static_select', menu),
  element('radio_buttons', { options: list(option(text(75)), 10) }),
  element('checkboxes', { options: list(option(text(75)), 10) }),
  element('users_select', {}),
  element('conversations_select', {}),
  element('channels_select', {}),
  element('external_select', {}),
  element('datepicker', {}),
  element('timepicker', {}),
] as const;
const typed = [
  element('plain_text_input', {
    min_length: z.number().max(3000).optional(),
    max_length: z.number().max(3000).optional(),
  }),
  element('number_input', {}),
  element('email_text_input', {}),
  element('url_text_input', {}),
  element('rich_text_input', {}),
  element('file_input', { max_files: z.number().min(1).max(10).optional() }),
] as const;
const image = z.object({ type: z.literal('image'), alt_text: chars(2000), title: plain(2000).optional() });
const feedback = z.object({ text: plain(75), value: chars(2000) });

const richLeaf = z
  .object({ type: z.string(), text: z.string().optional() })
  .refine((leaf) => leaf.type !== 'text' || Boolean(leaf.text), 'text must not be empty');
const richSection = z.object({
  type: z.enum(['rich_text_section', 'rich_text_quote', 'rich_text_preformatted']),
  elements: z.array(richLeaf),
});
const richList = z.object({ type: z.literal('rich_text_list'), style: z.string(), elements: z.array(richSection) });

const block = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), block_id: chars(255).optional(), ...shape });

const richText = block('rich_text', { elements: z.array(z.discriminatedUnion('type', [richSection, richList])) });
export const taskStatus = z.enum(['pending', 'in_progress', 'complete', 'error']);
const task = {
  task_id: z.string().min(1),
  title: z.string().min(1),
  status: taskStatus,
  details: richText.optional(),
  output: richText.optional(),
};
const card = block('card', {
  title: text(150).optional(),
  subtitle: text(150).optional(),
  body: text(200).optional(),
  hero_image: image.optional(),
  actions: z.array(button).optional(),
}).refine((it) => Boolean(it.title ?? it.body ?? it.hero_image ?? it.actions), 'must have content');
const cell = z.discriminatedUnion('type', [
  z.object({ type: z.literal('raw_text'), text: z.string().min(1) }),
  z.object({ type: z.literal('raw_number') }),
  richText,
]);

const point = z.object({ label: chars(20), value: z.number() });
const distinct = (names: string[]): boolean => new Set(names).size === names.length;
const plot = z
  .object({
    type: z.enum(['bar', 'line', 'area']),
    series: list(z.object({ name: chars(20), data: list(point, 20) }), 12),
    axis_config: z.object({
      categories: list(chars(20), 20),
      x_label: chars(50).optional(),
      y_label: chars(50).optional(),
    }),
  })
  .refine(
    ({ series, axis_config }) => distinct(series.map(({ name }) => name)) && distinct(axis_config.categories),
    'names must be unique',
  )
  .refine(
    ({ series, axis_config: { categories } }) =>
      series.every(
        ({ data }) =>
          data.length === categories.length && categories.every((name) => data.some(({ label }) => label === name)),
      ),
    'each series needs one point for every category',
  );
const pie = z.object({ type: z.literal('pie'), segments: list(point.extend({ value: z.number().positive() }), 12) });

export const blockSchema = z.discriminatedUnion('type', [
  block('section', {
    text: text(3000).optional(),
    fields: list(text(2000), 10).optional(),
    accessory: z.discriminatedUnion('type', [button, overflow, image, ...pickers]).optional(),
  }).refine((section) => Boolean(section.text ?? section.fields), 'must define either `text` or `fields`'),
  block('markdown', { text: z.string().min(1) }),
  block('header', { text: plain(150) }),
  block('divider', {}),
  block('image', image.omit({ type: true }).shape),
  block('context', { elements: list(z.discriminatedUnion('type', [text(3000), image]), 10) }),
  block('actions', { elements: list(z.discriminatedUnion('type', [button, overflow, ...pickers]), 25) }),
  block('input', {
    label: plain(2000),
    hint: plain(2000).optional(),
    element: z.discriminatedUnion('type', [...typed, ...pickers]),
  }),
  block('context_actions', {
    elements: list(
      z.discriminatedUnion('type', [
        element('feedback_buttons', { positive_button: feedback, negative_button: feedback }),
        element('icon_button', {}),
      ]),
      5,
    ),
  }),
  block('table', { rows: list(list(cell, 20), 100) }),
  block('data_visualization', { title: chars(50), chart: z.union([pie, plot]) }),
  block('task_card', task),
  block('plan', { title: z.string().min(1), tasks: z.array(z.object(task)).max(50).optional() }),
  block('carousel', { elements: list(card, 10) }),
  block('alert', { text: text(200), level: z.enum(['default', 'info', 'warning', 'error', 'success']).optional() }),
  card,
  richText,
]);

const viewFields = { private_metadata: z.string().max(3000).optional(), callback_id: z.string().max(255).optional() };
export const viewSchemas = {
  home: z.object({ type: z.literal('home'), ...viewFields }),
  modal: z.object({
    type: z.literal('modal'),
    title: plain(24),
    submit: plain(24).optional(),
    close: plain(24).optional(),
    ...viewFields,
  }),
};
