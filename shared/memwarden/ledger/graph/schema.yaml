# Every entity has a name. `words` are nouns that tell its type in a claim ("project Heron", "my
# laptop"). `Thing` is the type of whatever claims speak of without telling what it is.
types:
  Person:
    properties:
      email: text
      phone: text
      birthday: date
  Organization:
    words: [company, employer, firm, team, department, school, university, bank, club, agency,
            academy, college, institute, hospital, clinic, charity, startup, inc, ltd, llc, gmbh]
    properties:
      website: text
  Project:
    words: [project, initiative, repo, repository]
    properties:
      status: {one_of: [planned, active, paused, done, cancelled]}
      due: date
  Task:
    words: [task, ticket, issue, bug, chore]
    properties:
      status: {required: true, one_of: [open, in_progress, blocked, done, cancelled]}
      priority: {one_of: [low, medium, high, urgent]}
      due: date
      estimate_hours: number
  Event:
    words: [event, meeting, standup, conference, wedding, party, appointment, workshop, festival]
    properties:
      start: {required: true, kind: date}
      end: date
      location: text
  Document:
    words: [document, doc, report, spec, contract, thesis, manual, runbook, book]
    properties:
      location: {required: true}
      summary: text
  Message:
    words: [message, email, letter]
    properties:
      content: {required: true}
      sent_at: date
  Goal:
    words: [goal, objective, ambition]
    properties:
      status: {required: true, one_of: [open, reached, abandoned]}
      due: date
  Note:
    words: [note]
    properties:
      content: {required: true}
      tags: list
  Account:
    words: [account, subscription]
    properties:
      service: {required: true}
      username: {required: true}
  Device:
    words: [device, laptop, computer, desktop, phone, tablet, server, router, printer, camera, nas]
    properties:
      kind: {required: true}
      model: text
  Credential:
    closed: true
    properties:
      service: {required: true}
      secret_ref: {required: true, kind: secret_reference}
      expires: date
  Action:
    properties:
      performed_at: {required: true, kind: date}
      outcome: text
  Policy:
    words: [policy]
    properties:
      rule: {required: true}
      scope: text
      enabled: boolean

# An edge reads "source relation target". A left-out end takes any type.
#   default:  what a link between such ends means when no relation is given
#   phrases:  "SOURCE phrase TARGET" in a claim; inverse_phrases: "TARGET phrase SOURCE".
#             Its verb may take an -s, and "*" stands for a few words
#   doubtful_phrases: they count only if something else tells that the target is of the right type
#   roles:    "my ROLE" is the source and the speaker the target; inverse_roles: the other way round
relations:
  has_task:
    from: [Project, Goal]
    to: [Task]
    cardinality: one_to_many
    default: true
    phrases: [has task]
  has_goal:
    from: [Person, Organization, Project]
    to: [Goal]
    default: true
  assigned_to:
    from: [Task]
    to: [Person]
    cardinality: many_to_one
    default: true
    phrases: [assigned to]
  blocks:
    from: &work [Task, Project, Goal, Event, Device, Thing]
    to: *work
    acyclic: true
    phrases: [block, blocking]
    inverse_phrases: [blocked by, blocked on]
  depends_on:
    from: *work
    to: *work
    acyclic: true
    phrases: [depend on, relies on, rely on, require, built on]
  part_of:
    from: [Task, Project, Goal, Event, Document, Organization, Device, Thing]
    cardinality: many_to_one
    acyclic: true
    phrases: [part of]
  works_at:
    from: [Person]
    to: [Organization]
    default: true
    phrases: [work at, work * at, working at, working * at, work for, work as * for, working for,
              has worked at, has worked for, employed by, employed at, is a * at, is the * at,
              teach at, started at, started working at, started * job at, got * job at,
              has * job at, is the ceo of, is the cto of, is the cfo of, is the founder of]
    inverse_phrases: [employs]
    inverse_roles: [employer]
  works_on:
    from: [Person, Organization]
    to: [Project, Task, Goal, Document, Thing]
    default: true
    phrases: [work on, working on, lead, leading, maintain, was reassigned to]
  member_of:
    from: [Person]
    to: [Organization]
    phrases: [member of, joined, volunteer at, volunteer with, volunteer for, studies at, study at,
              studies * at, study * at, studying at, studying * at, is * student at,
              is * member at, is * volunteer at]
    doubtful_phrases: [go to, attend]
    inverse_roles: [team, club]
  reports_to:
    from: [Person]
    to: [Person]
    cardinality: many_to_one
    acyclic: true
    phrases: [report to, managed by]
    roles: [intern, assistant]
    inverse_roles: [manager, line manager, engineering manager, boss, supervisor, team lead]
  colleague_of:
    from: [Person]
    to: [Person]
    symmetric: true
    doubtful_phrases: [work with, working with]
    roles: [colleague, coworker, co-worker, teammate, cofounder, co-founder, classmate,
            business partner]
  partner_of:
    from: [Person]
    to: [Person]
    symmetric: true
    phrases: [married to, engaged to, dating]
    roles: [wife, husband, spouse, partner, girlfriend, boyfriend, fiancé, fiancée, fiance, fiancee]
  parent_of:
    from: [Person]
    to: [Person]
    acyclic: true
    roles: [mother, father, mum, mom, dad, parent, stepmother, stepfather]
    inverse_roles: [son, daughter, child, kid, stepson, stepdaughter, toddler, baby]
  sibling_of:
    from: [Person]
    to: [Person]
    symmetric: true
    roles: [sister, brother, sibling, twin, stepsister, stepbrother]
  relative_of:
    from: [Person]
    to: [Person]
    symmetric: true
    roles: [aunt, uncle, cousin, niece, nephew, grandmother, grandfather, grandma, grandpa,
            grandson, granddaughter, grandparent, grandchild,
            mother-in-law, father-in-law, sister-in-law, brother-in-law]
  knows:
    from: [Person]
    to: [Person]
    symmetric: true
    default: true
    phrases: [friends with]
    doubtful_phrases: [live with, living with]
    roles: [friend, neighbour, neighbor, roommate, flatmate, housemate]
  serves:
    from: [Person, Organization]
    to: [Person, Organization]
    inverse_phrases: [is * patient at, is * customer at, is * client at, bank with]
    roles: [doctor, gp, dentist, therapist, physio, vet, lawyer, accountant, plumber, landlord,
            landlady, teacher, tutor, coach, trainer, mentor, bank, cardiologist,
            dermatologist, pediatrician, psychiatrist, physiotherapist, hairdresser, mechanic,
            nanny, babysitter, cleaner, advisor, instructor]
    inverse_roles: [client, customer, student, tenant]
  lives_in:
    from: [Person]
    to: [Thing]
    phrases: [live in, live * in, living in, based in, has lived in]
    doubtful_phrases: [moved to, moved * to]
  owns:
    from: [Person, Organization]
    to: [Thing, Device, Account, Credential, Document, Note, Policy, Project, Organization]
    default: true
    phrases: [own]
    inverse_phrases: [owned by, belongs to]
    inverse_roles: [dog, puppy, cat, kitten, horse, rabbit, car, van, bike, boat, laptop, computer,
                    phone, tablet, camera, account]
  uses:
    phrases: [use, using, run on, hosted on, deployed on, built with]
  attends:
    from: [Person]
    to: [Event]
    default: true
    phrases: [attend, attending, attended]
  wrote:
    from: [Person, Organization]
    to: [Document, Message, Note, Policy]
    default: true
    phrases: [wrote]
    inverse_phrases: [written by]
  performed:
    from: [Person, Organization, Device]
    to: [Action]
    cardinality: one_to_many
    default: true
  unlocks:
    from: [Credential]
    to: [Account, Device]
    default: true
  applies_to:
    from: [Policy]
    default: true
  about:
    from: [Note, Document, Message]
    default: true
  related_to:
    symmetric: true
  mentioned_with:
    symmetric: true
