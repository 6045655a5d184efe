/**
 * What a refusal is about. `token`: the bot's token no longer works. `feature`: this workspace or app does not have the
 * feature. `place`: the bot cannot write in this channel or thread. `content`: Slack will not take this content, but
 * might in a simpler form. `call`: only this call is refused.
 */
export type Reason = 'token' | 'feature' | 'place' | 'content' | 'call';

/** Codes that mean the same, with spaces between. The sentences hold no markup, and leave the place to their caller. */
type Row = [codes: string, cause: string, remedy: string];

const NEW_TOKEN =
  'Whoever runs the bot can install the app again, and set SLACK_BOT_TOKEN to its Bot User OAuth Token.';
const INVITE = 'A member of the channel can invite it with /invite @Arc.';
const REPORT = 'Give this code to whoever runs the bot.';
const AGAIN = 'Try again.';

/** The refusals that last. */
export const LASTING: Record<Reason, Row[]> = {
  token: [
    ['invalid_auth not_authed', 'Slack does not accept the bot’s token', NEW_TOKEN],
    ['token_revoked', 'The bot’s token was revoked', NEW_TOKEN],
    ['token_expired', 'The bot’s token has expired', `${NEW_TOKEN} Token rotation must be off.`],
    ['account_inactive user_removed_from_team', 'The app was removed from the workspace', NEW_TOKEN],
    ['team_disabled', 'The workspace is disabled', 'Its owner can ask Slack to restore it.'],
  ],
  feature: [
    [
      'feature_disabled feature_not_enabled not_enabled',
      'This feature is off for the app or the workspace',
      'Whoever runs the bot can see which with arc-slack doctor.',
    ],
    [
      'method_deprecated deprecated_endpoint unknown_method',
      'Slack does not offer a method that the bot uses',
      'Whoever runs the bot can update arc-slack.',
    ],
    [
      'missing_scope',
      'The Slack app lacks a scope',
      'Whoever runs the bot can see which with arc-slack doctor, add it, and install the app again.',
    ],
    [
      'not_agent_app',
      'The Slack app is not declared as an agent',
      'Whoever runs the bot can give it the manifest from arc-slack manifest.',
    ],
    ['not_allowed_token_type', 'The token is of the wrong kind', NEW_TOKEN],
    [
      'plan_upgrade_required',
      'This needs a paid Slack plan, as user groups do',
      'Whoever runs the bot can list people in place of groups.',
    ],
  ],
  place: [
    ['not_in_channel', 'The bot is not in the channel', INVITE],
    ['channel_not_found', 'The channel is private and the bot is not in it, or it was deleted', INVITE],
    ['is_archived', 'The channel is archived', 'Unarchive it in its settings, or use another.'],
    ['is_inactive', 'The conversation is frozen, archived or deleted', 'Use another.'],
    ['thread_not_found', 'The thread was deleted', 'Start a new one.'],
    ['cannot_reply_to_message', 'That kind of message takes no replies', 'Start a new thread.'],
    [
      'messages_tab_disabled',
      'The app’s Messages tab is off',
      'Whoever runs the bot can turn it on, under App Home in the app’s settings.',
    ],
    [
      'restricted_action',
      'A setting limits who may post there',
      'A Slack admin or the channel’s manager can add Arc under its posting permissions.',
    ],
    ['restricted_action_non_threadable_channel', 'The channel allows no threads', 'Use another channel, or a DM.'],
    ['restricted_action_read_only_channel', 'The channel is read-only', 'Use another channel, or a DM.'],
    ['restricted_action_thread_locked', 'An admin has locked the thread', 'Start a new one.'],
    ['restricted_action_thread_only_channel', 'The channel allows only replies', 'Use a thread, or another channel.'],
    [
      'app_access_restricted',
      'That person is not allowed to use this Slack app',
      'A Slack admin can give them access to Arc, under the app’s permissions.',
    ],
    [
      'no_permission',
      'The app has no permission in that conversation',
      'Invite it with /invite @Arc, or ask a Slack admin to allow it there.',
    ],
    [
      'team_access_not_granted',
      'The app is not installed in the workspace of that conversation',
      'An admin of the Slack organisation can add it to that workspace.',
    ],
  ],
  content: [
    [
      'block_mismatch invalid_arguments invalid_blocks invalid_blocks_format invalid_chunks no_text',
      'Slack does not accept how the bot built the message',
      'Whoever runs the bot can find the fault in its log.',
    ],
    [
      'msg_blocks_too_long msg_blocks_too_many msg_too_long view_too_large',
      'The message is too long for Slack',
      'Ask for less at once.',
    ],
    [
      'slack_connect_file_link_sharing_blocked slack_connect_canvas_sharing_blocked slack_connect_lists_sharing_blocked',
      'It links to a Slack file, canvas or list, which an admin has barred from conversations with other organisations',
      'Ask in an internal channel, or a DM.',
    ],
  ],
  call: [
    // The workspace
    [
      'enterprise_is_restricted',
      'Slack does not allow this call for a whole organisation',
      'Whoever runs the bot can install the app in one workspace, and use that token.',
    ],
    [
      'accesslimited',
      'The workspace does not take calls from the bot’s network',
      'A Slack admin can allow the bot’s IP address.',
    ],
    [
      'two_factor_setup_required',
      'The workspace requires two-factor authentication',
      'Whoever installed the app can set that up.',
    ],
    ['ekm_access_denied', 'An admin has withdrawn the encryption key', 'A Slack admin can restore it.'],
    [
      'message_limit_exceeded',
      'The workspace has reached its limit of messages',
      'A Slack admin can look at its usage limits.',
    ],
    ['access_denied', 'A policy of the workspace denies the bot access', 'A Slack admin can allow it.'],
    // People
    [
      'user_not_found users_not_found user_disabled',
      'Slack has no active account for that person',
      'Choose somebody else. Whoever runs the bot can correct its lists.',
    ],
    ['user_not_visible', 'That person is hidden from the bot', 'A Slack admin can add the app to their workspace.'],
    ['cannot_dm_bot', 'That is an app, and takes no DM', 'Choose a person.'],
    ['user_not_in_channel', 'That person is not in the channel', 'They can join it.'],
    ['no_such_subteam', 'There is no such user group', 'Whoever runs the bot can correct its id.'],
    // Messages
    ['message_not_found', 'The message was deleted', AGAIN],
    [
      'cant_delete_message cant_update_message edit_window_closed',
      'The message may not be changed',
      'A Slack admin can allow messages to be edited and deleted.',
    ],
    // Forms
    ['expired_trigger_id trigger_expired', 'The form came too late', AGAIN],
    ['exchanged_trigger_id invalid_trigger_id trigger_exchanged', 'That press can open no form', AGAIN],
    ['not_found hash_conflict push_limit_reached', 'The form was closed or has changed', AGAIN],
    // Files
    ['file_deleted file_not_found', 'The file is no longer in Slack', 'Upload it again.'],
    ['not_visible', 'The file is not shared with the bot', 'Upload a copy here.'],
    [
      'file_type_not_allowed slack_connect_blocked_file_type',
      'This type of file is not allowed here',
      'A Slack admin can allow it.',
    ],
    [
      'file_upload_size_restricted snippet_too_large',
      'The file is larger than the workspace allows',
      'A Slack admin can raise the limit.',
    ],
    ['file_uploads_disabled', 'Uploads are off in this workspace', 'A Slack admin can turn them on.'],
    ['file_uploads_except_images_disabled', 'This workspace takes only images', 'A Slack admin can allow other files.'],
    [
      'slack_connect_file_upload_sharing_blocked',
      'An admin has barred files from conversations with other organisations',
      'Ask in an internal channel, or a DM.',
    ],
    ['storage_limit_reached', 'The workspace’s file storage is full', 'A Slack admin can make room.'],
    [
      'posting_to_channel_denied invalid_channel',
      'The bot may not share files in the channel',
      'A Slack admin or the channel’s manager can add Arc under its posting permissions.',
    ],
    // Streams, agent sessions and marks. The bot does without these.
    [
      'channel_type_not_supported message_not_in_streaming_state message_not_owned_by_app stopped_by_user ' +
        'streaming_mode_mismatch streaming_state_conflict',
      'The message cannot be streamed',
      AGAIN,
    ],
    ['not_authorized session_not_found', 'The bot has no agent session in that conversation', INVITE],
    ['already_reacted no_reaction', 'The reaction is already as wanted', 'Nothing need be done.'],
    [
      'alt_txt_too_large cannot_provide_both_markdown_text_and_chunks invalid_metadata_format ' +
        'invalid_metadata_schema invalid_name invalid_status invalid_thread_ts markdown_text_conflict metadata_too_large ' +
        'missing_argument missing_recipient_team_id missing_recipient_user_id team_not_found thread_ts_required ' +
        'unknown_snippet_type',
      'Slack found fault with the bot’s call',
      REPORT,
    ],
  ],
};

/** What the bot finds itself, and treats as a refusal. */
const OWN: Record<string, [cause: string, remedy: string, reason?: Reason]> = {
  now_shared: [
    'The channel has a new id, and is shared with another organisation',
    'To go on there, whoever runs the bot can put its new id into ARC_CHANNELS, or under approvals in arc.yml.',
    'place',
  ],
  no_answer: ['Slack did not answer for a day', 'Whoever runs the bot can check its network.'],
  login_page: [
    'Slack sent a login page in place of the file',
    'Whoever runs the bot can give the Slack app the files:read scope.',
  ],
  not_on_slack: ['The file is not stored in Slack', 'Upload a copy.'],
};

const UNLISTED = { cause: 'Slack keeps refusing, for a reason that the bot does not know', remedy: REPORT };

const BY_CODE = new Map<string, { reason?: Reason; cause: string; remedy: string }>([
  ...(Object.keys(LASTING) as Reason[]).flatMap((reason) =>
    LASTING[reason].flatMap(([codes, cause, remedy]) =>
      codes.split(' ').map((code) => [code, { reason, cause, remedy }] as const),
    ),
  ),
  ...Object.entries(OWN).map(([code, [cause, remedy, reason]]) => [code, { reason, cause, remedy }] as const),
]);

export function reasonOf(code: string): Reason | undefined {
  return BY_CODE.get(code)?.reason;
}

/** The cause, the code and the remedy, in whole sentences. `ownRemedy` is for a caller that knows a better one. */
export function explainRefusal(code: string, ownRemedy?: string): string {
  const { cause, remedy } = BY_CODE.get(code) ?? UNLISTED;
  return `${cause} (${code}). ${ownRemedy ?? remedy}`;
}
