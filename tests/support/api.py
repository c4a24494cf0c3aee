"""A blocking client for the sandbox, built on `kubernetes` to be independent of the code under test."""

from urllib.parse import urlencode

from kubernetes.client import ApiClient, Configuration

from tests.support.waiting import PATIENCE

PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


class Refused(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


class Api:
    """Objects are plain dicts. Extra keyword arguments become query parameters, as in `dryRun="All"`."""

    def __init__(self, sandbox, user="admin"):
        self._headers = {"Authorization": f"Bearer {sandbox.token_for(user)}", "User-Agent": "tests"}
        self._server = sandbox.server
        self._client = ApiClient(
            Configuration(
                sandbox.server, ssl_ca_cert=str(sandbox.ca_file), connection_pool_maxsize=8, no_proxy="*"
            )
        )

    def close(self):
        self._client.rest_client.close()

    def _send(self, method, path, query, body=None, content_type="application/json", read_timeout=PATIENCE):
        url = f"{self._server}{path}?{urlencode(query)}"
        headers = {**self._headers, "Content-Type": content_type}
        timeout = (PATIENCE, read_timeout)
        return self._client.call_api(method, url, headers, body, _request_timeout=timeout).response

    def request(self, method, path, body=None, content_type="application/json", **query):
        response = self._send(method, path, query, body, content_type)
        is_json = "json" in response.headers.get("Content-Type", "")
        answer = response.json() if is_json else response.data.decode()
        if response.status >= 400:
            raise Refused(response.status, answer.get("message") if is_json else answer)
        return answer

    def get(self, resource, namespace, name, subresource=""):
        return self.request("GET", resource.path(namespace, name, subresource))

    def find(self, resource, namespace, name):
        """The object, or None."""
        return _unless_missing(self.get, resource, namespace, name)

    def list(self, resource, namespace=None, **query):
        return self.request("GET", resource.path(namespace), **query)["items"]

    def create(self, resource, namespace, body, **query):
        typed = {"apiVersion": resource.api_version, "kind": resource.kind, **body}
        return self.request("POST", resource.path(namespace), typed, **query)

    def replace(self, resource, namespace, body, subresource=""):
        return self.request("PUT", resource.path(namespace, body["metadata"]["name"], subresource), body)

    def patch(self, resource, namespace, name, body, subresource="", how=None, **query):
        """A list is a JSON patch and a dict a merge patch, unless `how` names another of PATCH_TYPES."""
        content_type = PATCH_TYPES[how or ("json" if isinstance(body, list) else "merge")]
        return self.request("PATCH", resource.path(namespace, name, subresource), body, content_type, **query)

    def delete(self, resource, namespace, name="", **query):
        """Delete one object, or all of them if no name is given. What is already gone is no error."""
        return _unless_missing(self.request, "DELETE", resource.path(namespace, name), **query)

    def watch(self, resource, namespace, version):
        """An open response whose lines are the events after `version`."""
        query = {"watch": "true", "resourceVersion": version}
        return self._send("GET", resource.path(namespace), query, read_timeout=None)


def _unless_missing(call, *args, **kwargs):
    try:
        return call(*args, **kwargs)
    except Refused as error:
        if error.code != 404:
            raise
        return None
