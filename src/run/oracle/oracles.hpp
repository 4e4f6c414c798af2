#pragma once

#include "run/oracle/expectation.hpp"
#include "run/oracle/python_process.hpp"

namespace clrun {

class Revision;

/// Makes the references of cases, and keeps what they share from one case of a worker to the next.
class Oracles {
 public:
  /// Starts what takes long to, so that it is ready once the kernel has run.
  void warm_up(const Job& job);

  // `written` is the job before its text params have their values. Each is null if the case has no such thing.
  std::unique_ptr<Expectation> reference_for(const Context& context, const Job& written);
  /// For --against.
  std::unique_ptr<Expectation> rival_for(const Context& context, const Job& written);

  /// Adds what the user should know about the latest rival, once it has run.
  void describe_rival(const Context& context, const Job& written, Result& result) const;

 private:
  std::unique_ptr<Oracle> make_rival(const Context& context, const Job& written);
  Session& other_session(const Context& context);

  PythonProcess python_;
  std::optional<Session> other_;
  std::shared_ptr<Revision> revision_;
  std::shared_ptr<ReferenceResults> of_reference_, of_rival_;
};

}  // namespace clrun
