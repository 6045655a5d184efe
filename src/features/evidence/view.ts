import type { KnownBlock } from '@slack/types';
import type { Card } from '../../google/events.js';
import { context, localTime, markup, plain, plural, section, utcTime } from '../../ui/blocks.js';
import type { Edits, Evidence, Served, TestedBy } from './spec.js';

function editsText({ count, names, isMore }: Edits): string {
  return `${isMore ? 'at least ' : ''}${plural(count, 'edit')} (${names.join(', ')})`;
}

function isKnown(since: Edits | undefined): since is Edits {
  return !!since && (since.count > 0 || !since.isMore);
}

function servedLine({ deployment, version, percent, since }: Served): string {
  const share = percent === undefined ? '' : ` for ${percent}% of its calls`;
  if (version === undefined) return `• ${deployment} serves the draft${share}.`;
  const changed = !isKnown(since)
    ? 'What has changed since is unknown.'
    : `Changed since: ${since.count > 0 ? editsText(since) : 'nothing'}.`;
  return `• ${deployment} serves “${version}”${share}. ${changed}`;
}

function liveLines({ live }: Evidence): string[] {
  if (!live) return ['❓ Unknown: the deployments could not be read.'];
  if (live.served.length === 0) return ['The app has no deployment yet.'];
  return [...live.served.map(servedLine), ...(live.more > 0 ? [`and ${plural(live.more, 'more deployment')}`] : [])];
}

function afterRun({ version, since }: TestedBy): string {
  if (version !== undefined) return `⚠️ It tested “${version}”, not the draft.`;
  if (!isKnown(since)) return '❓ Whether the app has changed after it is unknown.';
  return since.count > 0
    ? `⚠️ The app has changed after it: ${editsText(since)}.`
    : 'The app has not changed after it.';
}

function runLine(run: TestedBy): string {
  const { passed, total, errors, at, isPartial } = run;
  const notes = `${errors > 0 ? `, ${errors} could not run` : ''}${isPartial ? ', in a run of only some evaluations' : ''}`;
  return `${total > 0 && passed === total ? '🟢' : '🔴'} ${passed} of ${total} passed${notes} (${utcTime(at || NaN)}). ${afterRun(run)}`;
}

function runLines({ runs }: Evidence): string[] {
  if (!runs) return ['❓ Unknown: the evaluation runs could not be read.'];
  return runs.length > 0 ? runs.map(runLine) : ['⚠️ No recent run has completed.'];
}

/** For a card that would change a deployment, above its Approve. */
export function evidenceBlocks(evidence: Evidence, { targets }: Card): KnownBlock[] {
  const namesVersion = targets.some(({ resource }) => resource.includes('/versions/'));
  const unknown = namesVersion ? '' : 'Unknown: which version Arc will deploy. Its card does not say. ';
  return [
    section(plain(['Live now', ...liveLines(evidence)].join('\n'))),
    section(plain(['Latest evaluation', ...runLines(evidence)].join('\n'))),
    context(markup(`${unknown}This is how things stood at ${localTime(evidence.at)}.`)),
  ];
}
