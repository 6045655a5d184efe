/** Slack's size limits, in UTF-16 units or items, and the margins that we keep under them. */
export const LIMITS = {
  /** Slack allows 12,000 in Markdown blocks and about 13,200 in all blocks; the rest is for status and buttons. */
  pageChars: 11_000,
  /** Of 50, counted after Slack expands Markdown. */
  pageBlocks: 40,
  /** Past this, an answer continues in a file. */
  answerChars: 100_000,
  sectionChars: 3_000,
  notificationChars: 200,
  messageChars: 12_900,
  blocks: 50,
  buttons: 25,
  buttonChars: 75,
  fields: 10,
  formQuestions: 45,
  optionChars: 75,
  radioOptions: 10,
  selectOptions: 100,
  inputLabelChars: 2_000,
  titleChars: 200,
  chartTitleChars: 50,
  chartLabelChars: 20,
  chartPoints: 20,
  /** Also the segments of a pie. */
  chartSeries: 12,
  /** In one message. */
  charts: 2,
  starterPrompts: 4,
} as const;
