package spec

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// shownManifest returns a copy without an HTTPChaos's query values, header values and bodies.
func shownManifest(o *unstructured.Unstructured) map[string]any {
	shown := o.DeepCopy().Object
	if o.GetKind() != "HTTPChaos" {
		return shown
	}
	body := mapAt(shown, "spec")
	replace, patch := mapAt(body, "replace"), mapAt(body, "patch")
	for _, values := range []map[string]any{
		mapAt(body, "request_headers"), mapAt(body, "response_headers"), mapAt(replace, "headers"), mapAt(replace, "queries"),
	} {
		for name := range values {
			values[name] = hidden
		}
	}
	for _, key := range []string{"headers", "queries"} {
		pairs, _ := patch[key].([]any)
		for _, pair := range pairs {
			parts, _ := pair.([]any)
			for i := 1; i < len(parts); i++ {
				parts[i] = hidden
			}
		}
	}
	hide(replace, "body")
	hide(mapAt(patch, "body"), "value")
	hideQuery(body)
	hideQuery(replace)
	return shown
}

// hideProbes does the same to the requests of any pod's probes and hooks.
func hideProbes(content any) {
	switch content := content.(type) {
	case []any:
		for _, item := range content {
			hideProbes(item)
		}
	case map[string]any:
		get := mapAt(content, "httpGet")
		hideQuery(get)
		headers, _ := get["httpHeaders"].([]any)
		for _, item := range headers {
			header, _ := item.(map[string]any)
			hide(header, "value")
		}
		for _, item := range content {
			hideProbes(item)
		}
	}
}

func hide(content map[string]any, key string) {
	if content[key] != nil {
		content[key] = hidden
	}
}

func hideQuery(request map[string]any) {
	if path, ok := request["path"].(string); ok {
		request["path"] = shownURL(path, nil)
	}
}
