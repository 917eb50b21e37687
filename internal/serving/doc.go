// Package serving makes the operator's webhooks reachable: it provides their certificate, and keeps everything that
// points the API server at them. It runs on every replica, and sends nothing but watches once things are in place.
//
// What it keeps depends on how the operator was installed:
//
//	                        own URL    in a cluster   OLM v0          OLM v1
//	certificate             ours       ours           mounted         mounted
//	webhook configurations  ours       ours           OLM's           OLM's
//	Service                 none       ours           OLM's           OLM's
//	conversion stanza       ours       ours           from olmCAKey   OLM's
//	CRDs                    ours       ours           OLM's           OLM's
//
// It always keeps the policy that confines a HyperConverged to our namespace, and migrates old stored objects.
//
// Each replica writes what it wants once, at start. After that the leader does, and another replica only if the API
// server could not reach or trust it. So replicas that disagree, as two builds do during a rollout, do not fight.
//
// # Wiring
//
//	keeper, err := serving.New(cache, serving.Options{Namespace: namespace, URL: url, Elected: manager.Elected()})
//	host, port := keeper.Address()
//	server := webhook.NewServer(webhook.Options{Host: host, Port: port, TLSOpts: []func(*tls.Config){
//		func(config *tls.Config) { config.GetCertificate = keeper.GetCertificate },
//	}})
//	server.Register(serving.ConvertPath, conversion.Handler())
//	server.Register(serving.ValidatePath, ...) // and the other paths of Hooks
//	manager.Add(server)
//	manager.Add(keeper)
//	manager.AddReadyzCheck("webhooks", func(*http.Request) error { return keeper.Ready() })
//	manager.AddReadyzCheck("listener", server.StartedChecker())
package serving
