/** The refusals that are known to last, by what they are about. A code that is not listed here is tried again. */
const LASTING = {
  /** The bot's token no longer works. */
  token: [
    'invalid_auth',
    'not_authed',
    'token_revoked',
    'token_expired',
    'account_inactive',
    'user_removed_from_team',
    'team_disabled',
  ],
  /** This workspace or app does not have the feature. */
  feature: [
    'feature_disabled',
    'feature_not_enabled',
    'method_deprecated',
    'missing_scope',
    'not_agent_app',
    'not_allowed_token_type',
    'not_enabled',
    'plan_upgrade_required',
    'unknown_method',
  ],
  /** The bot cannot write in this channel or thread. */
  place: [
    'cannot_reply_to_message',
    'channel_not_found',
    'is_archived',
    'is_inactive',
    'messages_tab_disabled',
    'not_in_channel',
    'restricted_action',
    'restricted_action_non_threadable_channel',
    'restricted_action_read_only_channel',
    'restricted_action_thread_locked',
    'restricted_action_thread_only_channel',
    'thread_not_found',
  ],
  /** Slack will not take this content, but might take it in a simpler form. */
  content: [
    'block_mismatch',
    'invalid_arguments',
    'invalid_blocks',
    'invalid_blocks_format',
    'msg_blocks_too_long',
    'msg_blocks_too_many',
    'msg_too_long',
    'no_text',
  ],
  /** Only this call is refused. */
  call: [
    // Messages
    'already_reacted',
    'cant_delete_message',
    'cant_update_message',
    'ekm_access_denied',
    'edit_window_closed',
    'invalid_metadata_format',
    'invalid_metadata_schema',
    'markdown_text_conflict',
    'message_limit_exceeded',
    'message_not_found',
    'metadata_too_large',
    'no_reaction',
    'user_not_in_channel',
    // Streams
    'cannot_provide_both_markdown_text_and_chunks',
    'channel_type_not_supported',
    'invalid_chunks',
    'invalid_thread_ts',
    'message_not_in_streaming_state',
    'message_not_owned_by_app',
    'missing_recipient_team_id',
    'missing_recipient_user_id',
    'stopped_by_user',
    'streaming_mode_mismatch',
    'streaming_state_conflict',
    'team_not_found',
    // Agent sessions
    'invalid_name',
    'invalid_status',
    'not_authorized',
    'session_not_found',
    'thread_ts_required',
    // Views
    'exchanged_trigger_id',
    'expired_trigger_id',
    'hash_conflict',
    'invalid_trigger_id',
    'not_found',
    'push_limit_reached',
    'trigger_exchanged',
    'trigger_expired',
    'view_too_large',
    // Look-ups
    'no_such_subteam',
    'user_not_found',
    'user_not_visible',
    // Files
    'access_denied',
    'alt_txt_too_large',
    'file_deleted',
    'file_not_found',
    'file_type_not_allowed',
    'file_upload_size_restricted',
    'file_uploads_disabled',
    'file_uploads_except_images_disabled',
    'invalid_channel',
    'missing_argument',
    'not_visible',
    'posting_to_channel_denied',
    'snippet_too_large',
    'storage_limit_reached',
    'unknown_snippet_type',
  ],
};

export type Reason = keyof typeof LASTING;

const REASONS = new Map(
  (Object.keys(LASTING) as Reason[]).flatMap((reason) => LASTING[reason].map((code) => [code, reason] as const)),
);

export function reasonOf(code: string): Reason | undefined {
  return REASONS.get(code);
}
