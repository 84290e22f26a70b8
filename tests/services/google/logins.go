package main

import (
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
)

func readKey(file string) *rsa.PublicKey {
	text, err := os.ReadFile(file)
	if err != nil {
		log.Fatal(err)
	}
	block, _ := pem.Decode(text)
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		log.Fatal(err)
	}
	return key.(*rsa.PublicKey)
}

func isSigned(key *rsa.PublicKey, text string, signature []byte) bool {
	digest := sha256.Sum256([]byte(text))
	return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], signature) == nil
}

func isValidToken(key *rsa.PublicKey, token string) bool {
	dot := strings.LastIndexByte(token, '.')
	signature, err := base64.RawURLEncoding.DecodeString(token[dot+1:])
	return dot > 0 && err == nil && isSigned(key, token[:dot], signature)
}

// By Google's "V4 signing process", for a URL whose only signed header is the host.
func isValidLink(key *rsa.PublicKey, r *http.Request) bool {
	query := r.URL.Query()
	signature, err := hex.DecodeString(query.Get("X-Goog-Signature"))
	query.Del("X-Goog-Signature")
	canonical := strings.Join(
		[]string{r.Method, r.URL.EscapedPath(), query.Encode(), "host:" + r.Host, "", "host", "UNSIGNED-PAYLOAD"}, "\n")
	_, scope, _ := strings.Cut(query.Get("X-Goog-Credential"), "/")
	text := fmt.Sprintf("GOOG4-RSA-SHA256\n%s\n%s\n%x", query.Get("X-Goog-Date"), scope, sha256.Sum256([]byte(canonical)))
	return err == nil && isSigned(key, text, signature)
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error": {"code": %d, "message": %q}}`, status, message)
}

// fake-gcs-server lets everyone in. Here, only buckets named public-* can be read without a login.
func checkLogins(key *rsa.PublicKey, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, hasToken := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		isLink := r.URL.Query().Has("X-Goog-Signature")
		isPublic := r.Method == http.MethodGet && strings.HasPrefix(r.URL.Path, "/storage/v1/b/public-")
		switch {
		case hasToken && !isValidToken(key, token):
			refuse(w, http.StatusUnauthorized, "Invalid Credentials")
		case isLink && !isValidLink(key, r):
			refuse(w, http.StatusForbidden, "SignatureDoesNotMatch")
		case !hasToken && !isLink && !isPublic:
			refuse(w, http.StatusUnauthorized, "Anonymous caller does not have access")
		default:
			next.ServeHTTP(w, r)
		}
	})
}
