#pragma once

#include "tests/support/test.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <mutex>
#include <thread>

/// A loopback HTTP server that sends a script of raw replies, one for each request, and then the
/// last one again. An empty reply hangs until the client gives up.
class http_stub {
public:
  struct responder {
    explicit responder(std::function<std::string(const std::string&)> given)
        : answer(std::move(given)) {}
    std::function<std::string(const std::string&)> answer;
  };

  explicit http_stub(strings script)
      : http_stub(responder(
            [script = std::move(script), next = std::size_t{0}](const std::string&) mutable {
              return script[std::min(next++, script.size() - 1)];
            })) {}

  /// Answers each whole request by a function.
  explicit http_stub(responder answer)
      : responder_(std::move(answer)), socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    CAF_REQUIRE(::bind(socket_, generic, size) == 0 && ::listen(socket_, 8) == 0 &&
                ::getsockname(socket_, generic, &size) == 0);
    url = fmt::format("http://127.0.0.1:{}/v1", ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client = 0; (client = ::accept(socket_, nullptr, nullptr)) >= 0; ::close(client)) {
        serve(client);
      }
    });
  }
  ~http_stub() {
    ::shutdown(socket_, SHUT_RDWR);
    thread_.join();
    ::close(socket_);
  }

  static std::string reply(int status, std::string_view body, std::string_view headers = "") {
    return fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}",
                       status, body.size(), headers, body);
  }

  strings requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

  std::string url;

private:
  void serve(int client) {
    std::string request;
    const auto read_more = [&] {
      std::array<char, 4096> buffer{};
      const auto got = ::read(client, buffer.data(), buffer.size());
      request.append(buffer.data(), std::max<ssize_t>(got, 0));
      return got > 0;
    };
    while (request.find("\r\n\r\n") == std::string::npos && read_more()) {
    }
    const auto length = request.find("Content-Length: ");
    while (length != std::string::npos &&
           request.size() <
               request.find("\r\n\r\n") + 4 + std::stoul(request.substr(length + 16, 12)) &&
           read_more()) {
    }
    std::unique_lock lock(mutex_);
    const auto answer = responder_.answer(request);
    requests_.push_back(request);
    lock.unlock();
    ::send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
    while (answer.empty() && read_more()) {
    }
  }

  responder responder_;
  int socket_;
  std::mutex mutex_;
  strings requests_;
  std::thread thread_;
};
