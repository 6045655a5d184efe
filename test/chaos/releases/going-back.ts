import type { SeenMessage } from '../../../src/sandbox/slack/index.js';
import { ALL_EDITORS, MEMBER } from '../production/team.js';
import { offers } from '../reading.js';
import { whileSignedIn } from '../sign-ins.js';
import { perhapsOvertaken } from './console.js';
import type { Hands } from './hands.js';
import type { Offer } from './offers.js';
import { RELEASE_FEED } from './record.js';

export const WAYS_BACK = ['command', 'word', 'request', 'feed'] as const;
/** A message stands for its own Roll back button. */
type Way = (typeof WAYS_BACK)[number] | SeenMessage;

/** The latest message of that kind with a Roll back for the deployment, and the button's label. */
function buttonFor(hands: Hands, way: (typeof WAYS_BACK)[number]): [SeenMessage, string] | undefined {
  const { name, stage } = hands;
  const requests = stage.releases.requests.filter(({ deployment }) => deployment === name);
  const shown: Partial<Record<typeof way, SeenMessage[]>> = {
    request: requests.map(({ latest }) => latest.message),
    feed: stage.slack.history(RELEASE_FEED).filter(({ text }) => text.includes(`“${name}”`)),
  };
  return shown[way]
    ?.flatMap((message) =>
      message.buttons
        .filter(({ label }) => label === 'Roll back' || (label.startsWith('Roll back') && label.includes(name)))
        .map(({ label }): [SeenMessage, string] => [message, label]),
    )
    .at(-1);
}

async function open(hands: Hands, user: string, way: Way): Promise<boolean> {
  if (typeof way !== 'string') {
    hands.count('Roll backs opened by an alarm');
    return hands.press(user, way, 'Roll back');
  }
  const button = buttonFor(hands, way);
  hands.count(`Roll backs opened by ${button || way === 'word' ? way : 'command'}`);
  if (button) return hands.press(user, ...button);
  if (way === 'word') return hands.choose(user, await hands.mention(user, 'roll back'));
  return hands.type(user, `/arc rollback prod ${hands.id}`);
}

function confirm(hands: Hands, preview: Offer, user: string): Promise<boolean> {
  const { message } = preview.showings.findLast((each) => offers(each.message, 'Roll back'))!;
  return hands.press(user, message, 'Roll back', () => hands.stage.releases.noteConsent(user, message));
}

/** An editor opens a preview. The member may press first, and then one editor confirms it, or two at once, while `rival` acts. */
export async function goBack(hands: Hands, way: Way, rival?: () => Promise<void>): Promise<void> {
  const { stage, random, name } = hands;
  const { releases, production } = stage;
  const [user, other] = random.shuffled(ALL_EDITORS);
  const known = releases.offers.length;
  const opened = () => releases.offers.slice(known).find((it) => it.kind === 'rollback' && it.deployment === name);
  await whileSignedIn(stage, user, async () => {
    const heard = hands.listen(user);
    if (await open(hands, user, way)) await hands.see(() => opened() ?? heard(/no way back|already open/));
    const preview = opened();
    if (!preview) return;
    if (random.chance(0.2)) {
      hands.count('Roll backs pressed by the member');
      await confirm(hands, preview, MEMBER);
      await hands.see(() => preview.state !== 'open', 1_000);
    }
    await perhapsOvertaken(hands, async () => {
      if (random.chance(0.1)) production.beforeWrite(['deployments.get']);
      const pressers = random.chance(0.25) ? [user, other] : [user];
      const [, ...acks] = await Promise.all([rival?.(), ...pressers.map((each) => confirm(hands, preview, each))]);
      if (acks.includes(true)) await hands.see(() => !['open', 'busy'].includes(preview.state) || heard(/froze/));
    });
  });
}
