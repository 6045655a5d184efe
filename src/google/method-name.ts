/** Such as `deployments.patch` or `versions.restore`. It holds no id, so it can label a metric. */
export function methodName({ method, url }: { method: string; url: string }): string {
  const [, path] = url.split('/v1beta/');
  if (path === undefined)
    return `storage.${url.endsWith('/iam/testPermissions') ? 'testPermissions' : method === 'GET' ? 'get' : 'create'}`;
  // A resource's name is collections and ids in turn.
  const parts = path.split('/');
  const hasId = parts.length % 2 === 0;
  const verb = /:([a-zA-Z]+)$/.exec(path)?.[1];
  const plain = hasId ? method.toLowerCase() : method === 'GET' ? 'list' : 'create';
  return `${parts.at(hasId ? -2 : -1)}.${method === 'POST' && verb ? verb : plain}`;
}
