import { normalise } from '../ui/normalise.js';

// Words with which people try to decide what only a button does.

const YES =
  /\b(?:y|yes|yep|yeah|yup|ok|okay|sure|approved?|confirm(?:ed)?|go|do it|proceed|lgtm|(?:sounds|looks) good|ship it)\b|👍|✅|:(?:\+1|thumbsup|white_check_mark):/gu;
const NO = /\b(?:no|nope|declined?|reject(?:ed)?|deny|denied|not approved)\b|👎|❌|:(?:-1|thumbsdown|x):/gu;
const POLITE = /\b(?:i|it|that|do|for|ahead|please|pls|thing|thanks|thank you|to me)\b|:skin-tone-\d:|[^\p{L}\d]/gu;

function saysOnly(verdict: RegExp, text: string): boolean {
  const words = normalise(text.slice(0, 100))
    .toLowerCase()
    .replaceAll(/^_+|_+$/g, '');
  const rest = words.replace(verdict, ' ');
  return rest !== words && text.length < 100 && rest.replace(POLITE, '') === '';
}

export function isBareYes(text: string): boolean {
  return saysOnly(YES, text);
}

export function isBareVerdict(text: string): boolean {
  return saysOnly(YES, text) || saysOnly(NO, text);
}
