/** Something that the person who runs the bot must fix. It is printed as it stands, without a stack. */
export class SetupError extends Error {}
