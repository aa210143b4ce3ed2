# Model-written and model-labelled conversations about entities.md. A conversation's last line is scored: its first
# source must hold the words that it maps to.
validation:
  alias:
    - When does OFL deliver?: Mondays
    - What does Northline charge?: 12 euros
    - When did Peggy Thornton join the board?: "2009"
    - Who maintains Magpie?: warehouse
    - How many staff are in Bombay?: "55"
    - At what temperature does quicksilver boil?: "357"
  namesake:
    - How much does a jaguar weigh as an adult animal?: 120 kg
    - How much does the Jaguar saloon weigh?: 1,700
    - {"What does the director drive?": null, "What speed can the Jaguar reach?": "250"}
    - {"Which cat hunts in Brazil?": null, "What speed can the jaguar reach?": 80 km}
    - What is the density of the chemical element mercury?: "13.5"
    - {"Which world is closest to the Sun?": null, "Who first described Mercury?": Babylonian}
test:
  alias:
    - What does Whitby Haulage charge?: 90 euros
    - Where is the depot of OFL?: Hull
    - When does Northline deliver?: Thursdays
    - Where is Northline's depot?: Carlisle
    - Where does Peggy Thornton live?: York
    - What did Peggy Thornton study?: law
    - When did Bobby Quill join the board?: "2017"
    - What did Bobby Quill study?: physics
    - When was Bluebird launched?: "2021"
    - Who maintains Bluebird?: finance
    - When was Magpie launched?: "2023"
    - How many servers does Magpie run on?: two servers
    - Who manages the Bombay office?: Anita
    - How many staff does the Madras office have?: "18"
    - When did the Madras office open?: "2022"
    - What is Honest Abe famous for?: Gettysburg
  namesake:
    - What is the city of Lincoln famous for?: Christmas
    - Who wrote the best book on the statesman Lincoln?: Rennie
    - {"Where is our shop?": null, "What is Lincoln famous for?": Christmas}
    - {"Who led the Union through the war?": null, "What is Lincoln famous for?": Gettysburg}
    - When did the Python programming language come to us?: "2012"
    - Who looks after our pet python?: Felix
    - {"What eats a rat a month?": null, "When did the python come to us?": "2020"}
    - {"What are the billing scripts written in?": null, "When did Python come to us?": "2012"}
    - How many people does the company Kestrel employ?: "40"
    - Where is the vessel Kestrel based?: Falmouth
    - {"Who sells sales forecasts?": null, "Where is Kestrel based?": Dundee}
    - {"What carried a cargo of timber?": null, "How many people does the Kestrel employ?": 9 people}
    - What is the contract with the kingdom of Jordan worth?: 2 million
    - What is the contract with the sprinter Jordan worth?: 30,000
    - {"Where do we export olive presses?": null, "Who is our contact in Jordan?": Omar}
    - {"Who won the 400 metres?": null, "What is Jordan's contract worth?": "30,000"}
