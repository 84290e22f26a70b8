// Emulators of GCS and Pub/Sub on loopback, for tests/services/google_cloud.py.
// It creates none of Google's clients, so nothing looks for credentials or a metadata server.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"slices"

	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"cloud.google.com/go/pubsub/v2/pstest"
	"github.com/fsouza/fake-gcs-server/fakestorage"
)

func topicOf(r *http.Request) string { return "projects/tarn/topics/" + r.PathValue("name") }

func queueRoutes(pubsub *pstest.Server) *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("PUT /queues/{name}", func(w http.ResponseWriter, r *http.Request) {
		_, err := pubsub.GServer.CreateTopic(r.Context(), &pubsubpb.Topic{Name: topicOf(r)})
		if err == nil {
			_, err = pubsub.GServer.CreateSubscription(r.Context(), &pubsubpb.Subscription{
				Name: "projects/tarn/subscriptions/" + r.PathValue("name"), Topic: topicOf(r), AckDeadlineSeconds: 10})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	routes.HandleFunc("POST /queues/{name}", func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			Data       string
			Attributes map[string]string
		}
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		pubsub.Publish(topicOf(r), []byte(message.Data), message.Attributes)
	})
	routes.HandleFunc("GET /queues/{name}/is-empty", func(w http.ResponseWriter, r *http.Request) {
		waits := func(message *pstest.Message) bool { return message.Topic == topicOf(r) && message.Acks == 0 }
		json.NewEncoder(w).Encode(!slices.ContainsFunc(pubsub.Messages(), waits))
	})
	return routes
}

func main() {
	storagePort := flag.String("storage-port", "", "GCS, with logins checked")
	pubsubPort := flag.String("pubsub-port", "", "Pub/Sub over gRPC")
	controlPort := flag.String("control-port", "", "GCS without logins, and the routes for queues")
	publicKey := flag.String("public-key", "", "the PEM file of the one service account")
	flag.Parse()

	storage, err := fakestorage.NewServerWithOptions(fakestorage.Options{NoListener: true, PublicHost: "127.0.0.1"})
	if err != nil {
		log.Fatal(err)
	}
	uploads := &uploads{next: storage.HTTPHandler()}
	control := queueRoutes(pstest.NewServerWithAddress("127.0.0.1:" + *pubsubPort))
	control.HandleFunc("GET /kms-key", uploads.tellKmsKey)
	control.Handle("/", storage.HTTPHandler())
	go func() { log.Fatal(http.ListenAndServe("127.0.0.1:"+*controlPort, control)) }()
	log.Fatal(http.ListenAndServe("127.0.0.1:"+*storagePort, checkLogins(readKey(*publicKey), uploads)))
}
