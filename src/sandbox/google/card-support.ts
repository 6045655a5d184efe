import type { Json } from './wire.js';

const lines = (...parts: string[]): string => parts.join('\n');

/** What a new sandbox app holds, by path under the app. */
export function cardSupportResources(app: string): Record<string, Json> {
  return {
    'agents/front-desk': {
      displayName: 'Front Desk',
      description: 'Greets callers, verifies them and routes the call',
      instruction: lines(
        'You answer the card support line of Harbor Bank.',
        'Greet the caller with: "Harbor Bank card services. State your request."',
        'Verify the caller with verify_caller before you discuss an account.',
        'Send lost, stolen and damaged cards to Lost Cards.',
        'Send charges that the caller does not recognise to Disputes.',
        'After two failed attempts at verification, transfer to a person.',
      ),
      tools: [`${app}/tools/verify-caller`],
      childAgents: [`${app}/agents/lost-cards`, `${app}/agents/disputes`],
    },
    'agents/lost-cards': {
      displayName: 'Lost Cards',
      description: 'Locks a missing card and orders a replacement',
      instruction: lines(
        'Ask for the last four digits of the card.',
        'Lock it with lock_card before anything else.',
        'Offer a replacement, and confirm the postal address.',
      ),
      tools: [`${app}/tools/lock-card`],
    },
    'agents/disputes': {
      displayName: 'Disputes',
      description: 'Opens a case for a charge that the caller does not recognise',
      instruction: lines(
        'Ask for the date, the amount and the merchant.',
        'Open a case with open_dispute and read out its number.',
        'Never promise a refund.',
      ),
      tools: [`${app}/tools/open-dispute`],
    },
    'tools/verify-caller': {
      displayName: 'verify_caller',
      pythonFunction: {
        name: 'verify_caller',
        pythonCode: lines(
          'def verify_caller(phone: str, birth_date: str) -> dict:',
          '    customer = find_customer(phone)',
          '    return {"verified": customer is not None and customer.birth_date == birth_date}',
        ),
      },
    },
    'tools/lock-card': {
      displayName: 'lock_card',
      pythonFunction: {
        name: 'lock_card',
        pythonCode: lines(
          'def lock_card(last_four: str) -> dict:',
          '    card = find_card(last_four)',
          '    card.lock()',
          '    return {"status": "locked"}',
        ),
      },
    },
    'tools/open-dispute': {
      displayName: 'open_dispute',
      openApiTool: {
        url: 'https://disputes.harbor-bank.example/v1/cases',
        apiAuthentication: { apiKeyConfig: { keyName: 'X-Api-Key', apiKey: 'sandbox-not-a-real-key-4f9a2c' } },
      },
    },
    'guardrails/card-numbers': {
      displayName: 'No full card numbers',
      enabled: true,
      llmPolicy: { prompt: 'Never say more than the last four digits of a card number.' },
    },
    'evaluations/lock-lost-card': { displayName: 'Lock a lost card' },
    'evaluations/order-replacement': { displayName: 'Order a replacement' },
    'evaluations/failed-verification': { displayName: 'Transfer after failed verification' },
    'evaluations/dispute-charge': { displayName: 'Dispute a charge' },
    'evaluations/hide-card-number': { displayName: 'Keep the card number private' },
  };
}

export const EARLIER_OUTCOMES = { 'dispute-charge': 'fail', 'hide-card-number': 'fail' } as const;
