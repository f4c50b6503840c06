#include "net/authority.hpp"

#include "net/address.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

namespace memactor::net {
namespace {

using key_ptr = std::shared_ptr<EVP_PKEY>;
using certificate_ptr = std::shared_ptr<X509>;
using extension_list = std::vector<std::pair<int, std::string>>;

constexpr int authority_days = 3650;
constexpr int node_days = 1825;
/// Clocks differ between machines.
constexpr long backdated_seconds = 3600;

struct signer {
  key_ptr key;
  certificate_ptr certificate;
};

void must_work(bool worked, const std::string& what) {
  if (!worked) {
    throw std::runtime_error("cannot " + what);
  }
}

/// Without an issuer, it signs itself.
signer new_signer(const char* name, int days, const extension_list& extensions,
                  const signer* issuer) {
  signer made{{EVP_EC_gen("P-256"), EVP_PKEY_free}, {X509_new(), X509_free}};
  must_work(made.key && made.certificate, "make a key");
  const auto& by = issuer != nullptr ? *issuer : made;
  auto* own = made.certificate.get();
  const std::shared_ptr<BIGNUM> serial(BN_new(), BN_free);
  BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY);
  BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(own));
  X509_set_version(own, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(own), -backdated_seconds);
  X509_time_adj_ex(X509_getm_notAfter(own), days, 0, nullptr);
  X509_set_pubkey(own, made.key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  X509_set_issuer_name(own, X509_get_subject_name(by.certificate.get()));
  X509V3_CTX context;
  X509V3_set_ctx(&context, by.certificate.get(), own, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const std::shared_ptr<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free);
    must_work(extension && X509_add_ext(own, extension.get(), -1) == 1,
              "put '" + value + "' in a certificate");
  }
  must_work(X509_sign(own, by.key.get(), EVP_sha256()) > 0, "sign a certificate");
  return made;
}

/// The file is private to its owner, and replaces an older one only when it is whole.
void write_pem(const std::string& path, const std::function<int(BIO*)>& write) {
  auto draft = path + ".XXXXXX";
  const int descriptor = ::mkstemp(draft.data());
  must_work(descriptor >= 0,
            fmt::format("write {}: {}", path, std::generic_category().message(errno)));
  const std::shared_ptr<BIO> output(BIO_new_fd(descriptor, BIO_CLOSE), BIO_free);
  const bool written = write(output.get()) == 1 && ::fsync(descriptor) == 0 &&
                       std::rename(draft.c_str(), path.c_str()) == 0;
  ::unlink(draft.c_str());
  must_work(written, "write " + path);
}

void save(const signer& made, const std::string& stem) {
  write_pem(stem + ".key", [&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, made.key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  write_pem(stem + ".pem",
            [&](BIO* out) { return PEM_write_bio_X509(out, made.certificate.get()); });
}

signer authority_at(const std::string& stem) {
  if (!std::filesystem::exists(stem + ".pem") && !std::filesystem::exists(stem + ".key")) {
    auto made = new_signer("memactor cluster authority", authority_days,
                           {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                            {NID_key_usage, "critical,keyCertSign"},
                            {NID_subject_key_identifier, "hash"}},
                           nullptr);
    save(made, stem);
    return made;
  }
  const std::shared_ptr<BIO> key(BIO_new_file((stem + ".key").c_str(), "r"), BIO_free);
  const std::shared_ptr<BIO> certificate(BIO_new_file((stem + ".pem").c_str(), "r"), BIO_free);
  must_work(key && certificate, fmt::format("sign without both {0}.pem and {0}.key", stem));
  signer found{{PEM_read_bio_PrivateKey(
                    key.get(), nullptr, [](char*, int, int, void*) { return 0; }, nullptr),
                EVP_PKEY_free},
               {PEM_read_bio_X509(certificate.get(), nullptr, nullptr, nullptr), X509_free}};
  must_work(found.key && found.certificate &&
                X509_check_private_key(found.certificate.get(), found.key.get()) == 1,
            fmt::format("read {0}.pem and {0}.key as a certificate and its key", stem));
  return found;
}

} // namespace

std::optional<error> issue_certificates(const std::string& folder,
                                        const std::vector<std::string>& hosts) {
  try {
    std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
    for (const auto& host : hosts) {
      const bool number = is_ip_number(host);
      must_work(number || (!host.empty() && std::ranges::all_of(host,
                                                                [](unsigned char c) {
                                                                  return std::isalnum(c) != 0 ||
                                                                         c == '.' || c == '-' ||
                                                                         c == '*';
                                                                })),
                fmt::format("take '{}' for a host's name or number; leave out any port", host));
      names += (number ? ",IP:" : ",DNS:") + host;
    }
    ::mkdir(folder.c_str(), S_IRWXU);
    const auto authority = authority_at(folder + "/ca");
    save(new_signer("memactor node", node_days,
                    {{NID_basic_constraints, "critical,CA:FALSE"},
                     {NID_key_usage, "critical,digitalSignature"},
                     {NID_ext_key_usage, "serverAuth,clientAuth"},
                     {NID_authority_key_identifier, "keyid"},
                     {NID_subject_alt_name, names}},
                    &authority),
         folder + "/node");
    return std::nullopt;
  } catch (const std::runtime_error& cause) {
    return error{error_code::invalid_argument, cause.what()};
  }
}

} // namespace memactor::net
