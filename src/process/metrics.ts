import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

export class Metrics {
  readonly registry = new Registry();
  readonly turns = this.#counter('turns', 'Turns, by how they ended', ['outcome']);
  readonly reattaches = this.#counter('reattaches', "Re-attachments to Arc's stream", ['cause']);
  readonly slackCalls = this.#counter('slack_calls', 'Calls to Slack', ['method', 'outcome']);
  readonly slackRateLimits = this.#counter('slack_rate_limited', 'Calls that Slack answered with 429', ['method']);
  readonly googleCalls = this.#counter('google_calls', 'Calls to Google', ['method', 'outcome']);
  readonly googleSeconds = new Histogram({
    name: 'arc_slack_google_call_seconds',
    help: 'How long Google took to answer a call',
    labelNames: ['method'],
    buckets: [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    registers: [this.registry],
  });
  readonly unapproved = this.#counter('unapproved_changes', 'Changes from Slack with no approval', ['app', 'certain']);
  readonly lostLogLines = this.#counter('lost_log_lines', 'Lines that standard output did not take', ['kind']);
  readonly deadCredentials = this.#gauge('google_credentials_dead', "1 while the bot's own do not work");
  readonly damaged = this.#counter('damaged_values', 'Stored values that could not be read and were set aside', [
    'kind',
  ]);
  readonly unknowns = this.#counter('unknowns', 'What the bot does not know or cannot read', ['from', 'kind']);
  readonly storeLost = this.#gauge('store_lost_timestamp_seconds', 'When the store was last found empty; 0 if never');
  readonly waiting = this.#gauge('waiting_requests', 'Requests that wait for their thread or for admission');
  readonly running = this.#gauge('running_turns', 'Turns that this process runs');
  readonly ready = this.#gauge('ready', '1 while /readyz answers 200');
  readonly reloadFailed = this.#gauge('reload_failed', '1 if arc.yml was refused when it was last read');
  readonly rulesHash = this.#gauge('rules_hash', 'The same in all replicas that have the same rules for their apps');
  readonly feedLag = this.#gauge('feed_lag_seconds', 'Since a feed last had all the news', ['app', 'reads']);
  readonly approvals = this.#gauge('waiting_approvals', 'Cards and releases that wait for approval', ['app', 'kind']);
  readonly oldestApproval = this.#gauge('oldest_approval_seconds', 'How long the oldest has waited', ['app', 'kind']);
  readonly firstText = new Histogram({
    name: 'arc_slack_first_text_seconds',
    help: 'From sending a request to the first text from Arc',
    buckets: [1, 2, 5, 10, 20, 30, 60, 120, 300],
    registers: [this.registry],
  });
  #processMetrics = false;

  /** Process metrics sample the event loop all the time, so they begin only once somebody reads them. */
  render(): Promise<string> {
    if (!this.#processMetrics) collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    this.#processMetrics = true;
    return this.registry.metrics();
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `arc_slack_${name}_total`, help, labelNames, registers: [this.registry] });
  }

  #gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `arc_slack_${name}`, help, labelNames, registers: [this.registry] });
  }
}
