export const sessionUrl = (id: string) => `sessions/${encodeURIComponent(id)}/`;
