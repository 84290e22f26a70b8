package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// Adds what GCS documents of uploads and fake-gcs-server lacks.
type uploads struct {
	next      http.Handler
	persisted sync.Map // bytes, by upload id
	kmsKeys   sync.Map // by object name
}

func (u *uploads) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Has("kmsKeyName") {
		u.kmsKeys.Store(query.Get("name"), query.Get("kmsKeyName"))
	}
	var first, last int
	if _, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/", &first, &last); err == nil {
		chunk, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		// Bytes that are sent again are ignored, where fake-gcs-server would append them.
		previous, _ := u.persisted.Swap(query.Get("upload_id"), last+1)
		persisted, _ := previous.(int)
		if first > persisted {
			http.Error(w, "the chunk leaves a gap", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(chunk[min(persisted-first, len(chunk)):]))
	}
	u.next.ServeHTTP(w, r)
}

func (u *uploads) tellKmsKey(w http.ResponseWriter, r *http.Request) {
	if key, found := u.kmsKeys.Load(r.URL.Query().Get("name")); found {
		fmt.Fprint(w, key)
	}
}
