_metadata:
  major_version: 1
display_information:
  name: Arc
  description: Question, change and evaluate your CX Agent Studio apps from Slack
  background_color: '#1a56c4'
features:
  bot_user:
    display_name: arc
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  agent_view:
    agent_description: Arc explains, designs, changes and evaluates your contact-centre agents.
  slash_commands:
    - command: /arc
      description: Ask Arc, or manage its sessions
      usage_hint: '[question] | help'
      should_escape: true
  shortcuts:
    - type: message
      name: Ask Arc about this
      callback_id: ask_about
      description: Ask Arc a question about this message
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - mpim:history
      - mpim:read
      - reactions:write
      - usergroups:read
      - users:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - agent_session_stopped
      - agent_session_title_changed
      - app_home_opened
      - app_mention
      - channel_id_changed
      - channel_left
      - group_left
      - member_joined_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
