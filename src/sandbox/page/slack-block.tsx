import type { ComponentProps, ReactNode } from 'react';
import { Message, type Block as LibraryBlock } from 'slack-blocks-to-jsx';
import { channelById, CHANNELS } from '../demo/channels.js';
import type { Block } from '../slack/types.js';
import { ConversationLink, Link } from './link.js';
import { usePage } from './page-context.js';
import { asRichText } from './rich-text.js';

const mention = ({ name }: { name: string }): ReactNode => <span className="mention">@{name}</span>;

const HOOKS: ComponentProps<typeof Message>['hooks'] = {
  link: ({ href, children }) => <Link href={href}>{children}</Link>,
  user: mention,
  usergroup: mention,
  channel: ({ id, name }) =>
    channelById(id) ? (
      <ConversationLink id={id} className="link mention">
        #{name}
      </ConversationLink>
    ) : (
      `#${name}`
    ),
};

/** A block that needs no interaction, as slack-blocks-to-jsx draws it. */
export function SlackBlock({ block }: { block: Block }): ReactNode {
  const { people, groups } = usePage();
  const data = { users: people, user_groups: groups, channels: [...CHANNELS] };
  return (
    <Message name="" logo="" theme="light" withoutWrapper blocks={[block as LibraryBlock]} data={data} hooks={HOOKS} />
  );
}

export function SlackText({ text }: { text: Block }): ReactNode {
  return <SlackBlock block={asRichText(text)} />;
}

/** The words of a text object. */
export function wordsOf(text: unknown): string {
  if (typeof text === 'string') return text;
  return text ? wordsOf((text as Block).text) : '';
}
